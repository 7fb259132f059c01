#pragma once

#include "jvm/jvm.h"

namespace jddr::openj9::stacks {

/// A J9ThreadMonitor that belongs to the VM or to an agent, not to an object.
struct SystemMonitor {
  Address address = 0;
  std::string name;
  uint64_t entries = 0;
  // J9Threads.
  Address owner = 0;
  std::vector<Address> blocked;
  std::vector<Address> waiting;
};

/// All that exist, in use or not.
std::vector<SystemMonitor> readSystemMonitors(const Jvm& jvm, Diagnostics& diagnostics);

}  // namespace jddr::openj9::stacks
