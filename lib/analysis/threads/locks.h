#pragma once

#include <string>
#include <vector>

#include "analysis/threads/waits.h"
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
  Awaited awaited = Awaited::monitor;

  /// A pthread mutex is none, and some VMs initialize a class with no object to wait on.
  bool lockIsObject() const { return awaited != Awaited::mutex && lock != 0; }
};

using Deadlock = std::vector<DeadlockedThread>;

/// The cycles of threads that wait for each other, through any mix of what findWaits() knows. No
/// two share a thread.
std::vector<Deadlock> findDeadlocks(const ThreadSet& threads, Diagnostics& diagnostics);
std::vector<Deadlock> findCycles(const std::vector<Wait>& waits);

/// A reader that wants to write, which is a hang of its own and no cycle.
bool isUpgrade(const Wait& wait);

/// `"a" -> "b" -> "a"`. A long one is cut, and says so.
std::string describeCycle(const Deadlock& deadlock);

}  // namespace jddr
