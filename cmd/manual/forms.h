#pragma once

#include <string>
#include <string_view>

namespace jddr::manual {

// The command table, in each form that is read outside the program.

std::string markdownReference();
std::string manPage();
std::string bashCompletion();
std::string zshCompletion();

/// `text` with a backslash before each of `characters`.
inline std::string escaped(std::string_view text, std::string_view characters) {
  std::string safe;
  for (const char each : text) {
    if (characters.find(each) != std::string_view::npos) safe += '\\';
    safe += each;
  }
  return safe;
}

}  // namespace jddr::manual
