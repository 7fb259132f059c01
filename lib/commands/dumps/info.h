#pragma once

#include "commands/command.h"

namespace jddr {

/// The `dump`, `vm` and `health` parts of an answer. It fails only if the dump cannot be opened.
void reportInfo(Invocation& invocation);

}  // namespace jddr
