#pragma once

#include <string>
#include <vector>

#include "commands/command.h"

namespace jddr {

using Words = std::vector<std::string>;

/// Sorts `words` among `parameters`. Throws UsageError if they do not fit.
Arguments parseArguments(const std::vector<Parameter>& parameters, const Words& words);

/// Takes `options` out of `words`, wherever they stand, and leaves the rest in order.
Arguments extractOptions(const std::vector<Parameter>& options, Words& words);

}  // namespace jddr
