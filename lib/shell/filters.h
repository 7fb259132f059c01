#pragma once

#include <functional>

#include "commands/parsing.h"

namespace jddr {

/// Takes one line, without its end, and returns the lines to pass on.
using Filter = std::function<std::vector<std::string>(const std::string& line)>;

/// The filter that follows a `|`: jdmpview's grep, charsFrom, charsTo and tokens, or head.
/// Throws UsageError.
Filter makeFilter(const Words& words);

Words filterNames();

/// grep with jdmpview's options. `words` follow its name.
Filter makeGrep(const Words& words);

}  // namespace jddr
