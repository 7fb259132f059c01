#pragma once

#include "hotspot/stacks/runtime.h"

namespace jddr::hotspot::execution {

/// The monitors that are held, wanted or waited on, from the stacks and the VM's list. The heap is
/// walked only if one of them is owned or wanted by a thread that is on no stack: a virtual one.
std::vector<Monitor> findMonitors(const Runtime& runtime, const Threads& threads,
                                  Diagnostics& diagnostics);

}  // namespace jddr::hotspot::execution
