#pragma once

#include "hotspot/stacks/runtime.h"

namespace jddr::hotspot::execution {

DumpCause findDumpCause(const Runtime& runtime, const std::vector<Thread>& threads,
                        Diagnostics& diagnostics);

}  // namespace jddr::hotspot::execution
