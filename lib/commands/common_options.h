#pragma once

#include "commands/invocation.h"

namespace jddr {

/// Options that any command takes: for a whole run, or for the one line that they are typed on.
const std::vector<Parameter>& answerOptions();
/// Options that only the program's command line takes.
const std::vector<Parameter>& programOptions();

}  // namespace jddr
