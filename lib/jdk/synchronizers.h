#pragma once

#include "jvm/jvm.h"

namespace jddr {

/// Monitor::kind of a java.util.concurrent lock, latch or semaphore.
constexpr std::string_view kSynchronizerKind = "synchronizer";

/// Those that one of `threads` is parked on, by address. `waiting` are the threads that await one
/// of its Conditions.
std::vector<Monitor> findAwaitedSynchronizers(const Jvm& jvm, const std::vector<Thread>& threads,
                                              Diagnostics& diagnostics);

/// Those that have an owner, without their waiters. It walks the heap.
std::vector<Monitor> findHeldSynchronizers(const Jvm& jvm, Work& work);

}  // namespace jddr
