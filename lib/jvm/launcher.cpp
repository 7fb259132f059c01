#include "jvm/launcher.h"

#include <fmt/format.h>

#include <algorithm>

namespace jddr {

// The VM puts its own options first, and the last of them is user.dir.
std::string commandLineOfOpenJ9(const std::vector<std::string_view>& options) {
  constexpr std::string_view kProgram = "-Dsun.java.command=";
  const auto startingWith = [&](std::string_view start) {
    return std::ranges::find_if(options, [&](auto each) { return each.starts_with(start); });
  };
  const auto lastOwn = startingWith("-Duser.dir="), program = startingWith(kProgram);
  if (program == options.end() || program < lastOwn) return fmt::to_string(fmt::join(options, " "));
  std::string line = "java ";
  for (auto each = lastOwn + 1; each < program; ++each) line += fmt::format("{} ", *each);
  return line.append(program->substr(kProgram.size()));
}

}  // namespace jddr
