#pragma once

#include "commands/command.h"

namespace jddr {

/// DDR's commands on the blocks of OpenJ9's native allocator.
Commands allocationCommands();

/// The answer of `native --sites`.
void showCallSites(const Invocation& call);

}  // namespace jddr
