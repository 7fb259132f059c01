#pragma once

#include "hotspot/stacks/runtime.h"

// The ObjectMonitors that contended and awaited locks are inflated to.
namespace jddr::hotspot::execution {

/// 0 if the monitor is free, or its object has died.
Address objectOfMonitor(const Runtime& runtime, Address monitor);

/// The VM's list of them, as far as it can be read.
std::vector<Address> objectMonitors(const Runtime& runtime, Diagnostics& diagnostics);

/// The slots of the objects that a thread has locked with lightweight locking.
AddressRange lockStackOf(const Runtime& runtime, const Thread& thread);

}  // namespace jddr::hotspot::execution
