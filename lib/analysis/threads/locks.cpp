#include "analysis/threads/locks.h"

#include <fmt/format.h>

#include <unordered_set>

namespace jddr {
namespace {

/// A thread waits for one lock at most, so this is its only edge in the graph.
struct LockWait {
  DeadlockedThread waiter;
  const Thread* owner = nullptr;
};

std::unordered_map<const Thread*, LockWait> findLockWaits(const ThreadSet& threads,
                                                          Diagnostics& diagnostics) {
  std::unordered_map<const Thread*, LockWait> waits;
  for (const Monitor& lock : findAwaitedSynchronizers(threads.jvm(), threads.all(), diagnostics))
    for (const Address waiter : lock.blocked)
      if (const Thread* thread = threads.byObject(waiter))
        waits[thread] = {{thread, lock.object, false}, threads.byObject(lock.owner)};

  const auto wantsMonitor = [](const Thread& each) {
    return each.waitKind == WaitKind::monitorEnter;
  };
  if (std::ranges::none_of(threads.all(), wantsMonitor)) return waits;
  std::unordered_map<Address, Address> owners;
  for (const Monitor& monitor : threads.jvm().threads().monitors(diagnostics))
    owners.emplace(monitor.object, monitor.owner);
  for (const Thread& thread : threads.all()) {
    const auto owner = owners.find(thread.waitObject);
    // A thread that has just won a monitor still says for a moment that it wants it.
    if (wantsMonitor(thread) && owner != owners.end() && owner->second != thread.object)
      waits[&thread] = {{&thread, thread.waitObject, true}, threads.byObject(owner->second)};
  }
  return waits;
}

}  // namespace

std::vector<Monitor> findLocks(const ThreadSet& threads, Diagnostics& diagnostics) {
  std::vector<Monitor> locks = threads.jvm().threads().monitors(diagnostics);
  std::ranges::move(findAwaitedSynchronizers(threads.jvm(), threads.all(), diagnostics),
                    std::back_inserter(locks));
  std::ranges::stable_sort(locks, {}, &Monitor::object);
  return locks;
}

void addUncontendedSynchronizers(const Jvm& jvm, Work& work, std::vector<Monitor>& locks) {
  std::unordered_set<Address> known;
  for (const Monitor& lock : locks)
    if (lock.kind == kSynchronizerKind) known.insert(lock.object);
  for (Monitor& lock : findHeldSynchronizers(jvm, work))
    if (!known.contains(lock.object)) locks.push_back(std::move(lock));
  std::ranges::stable_sort(locks, {}, &Monitor::object);
}

std::vector<Deadlock> findDeadlocks(const ThreadSet& threads, Diagnostics& diagnostics) {
  auto unvisited = findLockWaits(threads, diagnostics);
  std::vector<Deadlock> deadlocks;
  for (const Thread& first : threads.all()) {
    Deadlock path;
    const Thread* next = &first;
    while (const auto wait = unvisited.extract(next)) {
      path.push_back(wait.mapped().waiter);
      next = wait.mapped().owner;
    }
    // The threads before `next` wait on the cycle, but are not in it.
    path.erase(path.begin(), std::ranges::find(path, next, &DeadlockedThread::thread));
    if (path.empty()) continue;
    std::rotate(path.begin(), std::ranges::min_element(path, {}, &DeadlockedThread::thread),
                path.end());
    deadlocks.push_back(std::move(path));
  }
  return deadlocks;
}

std::string describeCycle(const Deadlock& deadlock) {
  std::string text;
  for (const DeadlockedThread& each : deadlock)
    text += fmt::format("\"{}\" -> ", each.thread->name);
  return text + fmt::format("\"{}\"", deadlock.front().thread->name);
}

}  // namespace jddr
