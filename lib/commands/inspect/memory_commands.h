#pragma once

#include "commands/command.h"

namespace jddr {

/// `hexdump`, `!j9x`, `x/` and `!u8` to `!udata`.
Commands memoryViewCommands();

/// Raw memory holds strings and arrays, so with --redact this throws UsageError.
void refuseIfRedacted(const Invocation& call);

/// As `hexdump` does.
void showHexdump(const Invocation& call, Address start, uint64_t bytes);

}  // namespace jddr
