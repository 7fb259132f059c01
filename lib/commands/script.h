#pragma once

#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

namespace jddr {

/// Calls `visit` with each line of a script, as it arrives, until it returns false. The script is
/// UTF-8, or UTF-16 with a byte-order mark; the lines have no marks or line ends.
void forEachScriptLine(std::istream& in, const std::function<bool(const std::string&)>& visit);

/// Throws UsageError if the file cannot be read, or is too large to be a script.
std::vector<std::string> readScript(const std::string& path);

}  // namespace jddr
