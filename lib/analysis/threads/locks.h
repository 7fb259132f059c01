#pragma once

#include <string>
#include <vector>

#include "analysis/threads/thread_set.h"
#include "jdk/library.h"

namespace jddr {

/// The monitors that are held or waited for, and the synchronizers that a thread is parked on, by
/// address. For a synchronizer, `waiting` are the threads that await one of its Conditions.
std::vector<Monitor> findLocks(const ThreadSet& threads, Diagnostics& diagnostics);

/// Adds the synchronizers that are held but wanted by nobody. Only a heap walk finds those.
void addUncontendedSynchronizers(const Jvm& jvm, Work& work, std::vector<Monitor>& locks);

/// One thread of a deadlock. The next one in the cycle holds the lock that it wants.
struct DeadlockedThread {
  const Thread* thread = nullptr;
  Address lock = 0;
  bool onMonitor = false;
};

using Deadlock = std::vector<DeadlockedThread>;

/// The cycles of threads that wait for each other, through monitors and synchronizers alike.
std::vector<Deadlock> findDeadlocks(const ThreadSet& threads, Diagnostics& diagnostics);

/// `"a" -> "b" -> "a"`.
std::string describeCycle(const Deadlock& deadlock);

}  // namespace jddr
