#pragma once

#include "analysis/threads/locks.h"

namespace jddr {

/// Threads that cannot go on by themselves.
struct Hang {
  enum class Kind {
    deadlock,
    lockUpgrade,
    deadOwner,
    starvedPool,
    safepoint,
    gcLocker,
    pinnedCarriers
  };

  Kind kind = Kind::deadlock;
  std::vector<const Thread*> threads;
  std::string summary;                ///< One sentence, with no full stop.
  std::vector<std::string> evidence;  ///< A line for each of the first few threads.
  std::string advice;
  /// It cannot end by itself. Otherwise a timeout or time alone may end it, which one dump cannot
  /// show.
  bool proved = false;
  /// Where the VM itself waits: how many of the first threads it waits for.
  size_t awaitedByVm = 0;

  /// The summary and the evidence, on one line.
  std::string message() const;
};

/// "lock_upgrade".
std::string_view nameOf(Hang::Kind kind);

/// Deadlocks, in the order of `cycles`, then locks that are upgraded or whose owners have ended.
std::vector<Hang> findLockHangs(const ThreadSet& threads, const std::vector<Wait>& waits,
                                const std::vector<Deadlock>& cycles, Diagnostics& diagnostics);

/// Thread pools that are starved, and a scheduler of virtual threads with no free carrier.
std::vector<Hang> findSchedulerHangs(const ThreadSet& threads, const std::vector<Wait>& waits,
                                     Diagnostics& diagnostics);

/// The threads that keep the whole VM waiting.
std::vector<Hang> findVmHangs(const ThreadSet& threads, const Safepoint& safepoint,
                              const GcLocker& locker, Diagnostics& diagnostics);

/// Adds `describe(index)` for the first few of `count`, and a line that counts the rest.
void addEvidence(Hang& hang, size_t count, const std::function<std::string(size_t)>& describe);

}  // namespace jddr
