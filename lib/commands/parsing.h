#pragma once

#include <functional>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "commands/invocation.h"

namespace jddr {

using Words = std::vector<std::string>;

inline bool isOption(const Parameter& parameter) { return parameter.name.starts_with('-'); }

/// The name that Arguments knows it by: "--output" for "-o,--output".
inline std::string_view keyOf(const Parameter& parameter) {
  return parameter.name.substr(parameter.name.rfind(',') + 1);
}

/// Sorts `words` among `parameters`. Throws UsageError if they do not fit.
Arguments parseArguments(const std::vector<Parameter>& parameters, const Words& words);

/// Takes `options` out of `words`, wherever they stand, and leaves the rest in order.
Arguments extractOptions(const std::vector<Parameter>& options, Words& words);

/// "a,,b" gives "a", "" and "b". jdmpview and DDR join a command's arguments with commas.
Words splitAt(char separator, std::string_view text);

/// Calls `visit` with each line of a script, as it arrives, until it returns false. The script is
/// UTF-8, or UTF-16 with a byte-order mark; the lines have no marks or line ends.
void forEachScriptLine(std::istream& in, const std::function<bool(const std::string&)>& visit);

/// Throws UsageError if the file cannot be read, or is too large to be a script.
std::vector<std::string> readScript(const std::string& path);

}  // namespace jddr
