#pragma once

#include "jvm/jvm.h"
#include "openj9/stacks/stack.h"
#include "openj9/stacks/threads.h"
#include "types/context.h"

namespace jddr::openj9::stacks {

/// The monitors that are held, wanted or waited on, by address. A thin lock is in no table, so the
/// stacks say which objects to look at, and their lock words who holds them.
std::vector<Monitor> readMonitors(const Jvm& jvm, const J9Threads& threads,
                                  Diagnostics& diagnostics);

/// For each of the stack's frames, the objects whose monitors it has entered or is entering.
std::vector<std::vector<Address>> readHeldMonitors(const Jvm& jvm, const Stack& stack,
                                                   Diagnostics& diagnostics);

/// The records of the interpreter's monitorenter instructions, then those of JNI's MonitorEnter.
std::vector<J9MonitorEnterRecordPointer> monitorRecordsOf(const Context& context,
                                                          const StackTop& top);

/// What an object's lock word says. See runtime/oti/monhelp.h.
struct LockWord {
  Address monitor = 0;  ///< The J9ObjectMonitor of an inflated lock; then the rest is not set.
  Address thread = 0;   ///< The J9VMThread that holds it, or that it is reserved for.
  uint64_t entries = 0;
  bool reserved = false;

  bool operator==(const LockWord&) const = default;
};

LockWord decodeLockWord(const Context& context, uint64_t word);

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
