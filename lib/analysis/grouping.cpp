#include "analysis/grouping.h"

#include <array>

#include "analysis/answers/classes.h"

namespace jddr {

std::string_view nameOf(GroupBy by) {
  constexpr std::array kNames = {"class", "package", "loader"};
  return kNames.at(static_cast<size_t>(by));
}

std::vector<std::string> groupNamesOf(const Jvm& jvm, GroupBy by, Diagnostics& diagnostics) {
  std::unordered_map<Address, std::string> loaders;
  if (by == GroupBy::loader) {
    for (const Loader& loader : jvm.classes().loaders())
      loaders[loader.address] =
          loader.isBoot || loader.object == 0
              ? "bootstrap"
              : fmt::format("{} at {:#x}", describeLoader(jvm, loader, diagnostics), loader.object);
  }
  std::vector<std::string> names;
  for (const Class& klass : jvm.classes().all()) {
    const size_t dot = klass.name.rfind('.', klass.name.find('/'));
    names.push_back(by == GroupBy::klass                      ? klass.name
                    : by == GroupBy::loader                   ? loaders[klass.loader]
                    : dot != std::string::npos                ? klass.name.substr(0, dot)
                    : klass.kind == ClassKind::primitiveArray ? "(primitive arrays)"
                                                              : "(no package)");
  }
  return names;
}

}  // namespace jddr
