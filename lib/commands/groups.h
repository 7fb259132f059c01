#pragma once

#include "commands/invocation.h"

namespace jddr {

// jddr's own commands. Each is its parameters and one call.

Commands dumpCommands();
Commands threadCommands();
Commands heapCommands();
Commands graphCommands();
Commands gateCommands();
Command nativeCommand();

/// As `export --hprof`.
void exportHeap(const Invocation& call, const std::string& path, bool liveOnly = false);

}  // namespace jddr
