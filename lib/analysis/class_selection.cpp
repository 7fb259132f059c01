#include "analysis/class_selection.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

#include <unordered_set>

#include "base/text.h"

namespace jddr {
namespace {

constexpr unsigned kMaxTypos = 3;

std::string looseName(std::string_view name) {
  std::string loose = toLower(name);
  std::ranges::replace(loose, '$', '.');
  return loose;
}

template <class Predicate>
std::vector<const Class*> classesWhere(const Classes& classes, const Predicate& matches) {
  std::vector<const Class*> selected;
  for (const Class& klass : classes.all())
    if (matches(klass)) selected.push_back(&klass);
  return selected;
}

}  // namespace

std::vector<const Class*> selectClasses(const Classes& classes, std::string_view pattern) {
  std::string source(pattern);  // It may begin like a descriptor, but be none.
  Diagnostics().attempt({}, [&] { source = sourceNameOfClass(pattern); });
  // A hidden class has a slash in its own name, so the pattern is first tried as it is.
  auto selected = classesWhere(classes, [&](const Class& klass) {
    return matchesWildcard(pattern, klass.name) || matchesWildcard(source, klass.name);
  });
  for (const std::string& loose : {looseName(source), "*." + looseName(source)}) {
    if (!selected.empty()) break;
    selected = classesWhere(
        classes, [&](const Class& klass) { return matchesWildcard(loose, looseName(klass.name)); });
  }
  return selected;
}

std::vector<const Class*> withSubclasses(const Classes& classes,
                                         const std::vector<const Class*>& selected) {
  std::vector<bool> chosen = maskOf(classes, selected);
  std::unordered_set<std::string_view> names;
  for (const Class* klass : selected) names.insert(klass->name);
  std::vector<std::vector<std::string>> interfaces;
  for (const Class& klass : classes.all())
    interfaces.push_back(klass.isArray() ? std::vector<std::string>()
                                         : classes.details(klass).interfaces);

  const auto isChosenName = [&](const std::string& name) { return names.contains(name); };
  for (bool grew = true; grew;) {
    grew = false;
    for (const Class& klass : classes.all()) {
      if (chosen[klass.index]) continue;
      if ((klass.super != nullptr && chosen[klass.super->index]) ||
          std::ranges::any_of(interfaces[klass.index], isChosenName)) {
        chosen[klass.index] = grew = true;
        names.insert(klass.name);
      }
    }
  }
  return classesWhere(classes, [&](const Class& klass) { return bool{chosen[klass.index]}; });
}

std::string noSuchClass(const Classes& classes, std::string_view pattern) {
  std::string message = fmt::format("the dump has no class '{}'", pattern);
  const Class* nearest = nullptr;
  unsigned fewestTypos = kMaxTypos + 1;
  for (const Class& klass : classes.all()) {
    const unsigned typos = llvm::StringRef(klass.name).edit_distance(pattern, true, kMaxTypos);
    if (typos < fewestTypos) std::tie(nearest, fewestTypos) = std::pair(&klass, typos);
  }
  return message + (nearest != nullptr ? fmt::format("; did you mean '{}'?", nearest->name)
                                       : "; 'classes' lists those that were loaded");
}

std::vector<bool> maskOf(const Classes& classes, const std::vector<const Class*>& selected) {
  std::vector<bool> mask(classes.all().size());
  for (const Class* klass : selected) mask[klass->index] = true;
  return mask;
}

}  // namespace jddr
