#include "analysis/threads/locks.h"

#include <fmt/format.h>

#include <map>
#include <unordered_set>

#include "analysis/class_selection.h"
#include "jdk/object_reader.h"
#include "jvm/heap_walk.h"

namespace jddr {
namespace {

constexpr std::string_view kOwnableClass = "java.util.concurrent.locks.AbstractOwnableSynchronizer";

Monitor readSynchronizer(const ObjectReader& reader, const Object& object) {
  Monitor lock{.object = object.address, .kind = std::string(kSynchronizerKind)};
  lock.owner = reader.field(object, "exclusiveOwnerThread").value_or(JavaValue{}).address();
  if (lock.owner == 0) return lock;
  lock.entries = 1;
  // Only the JDK's reentrant locks are known to count their holds in `state`.
  const auto state = reader.field(object, "state");
  if (state && object.klass->extends("java.util.concurrent.locks.ReentrantLock$Sync"))
    lock.entries = state->bits;
  if (state && object.klass->extends("java.util.concurrent.locks.ReentrantReadWriteLock$Sync"))
    lock.entries = lowBits(state->bits, 16);
  return lock;
}

void addParkedThread(const ObjectReader& reader, const Thread& thread,
                     std::map<Address, Monitor>& locks) {
  std::optional<Object> blocker = reader.at(thread.waitObject);
  const bool awaitsCondition = blocker->klass->name.ends_with("Synchronizer$ConditionObject");
  if (awaitsCondition) blocker = reader.follow(*blocker, "this$0");
  if (!blocker || !blocker->klass->extends(kOwnableClass)) return;
  auto found = locks.find(blocker->address);
  if (found == locks.end())
    found = locks.emplace(blocker->address, readSynchronizer(reader, *blocker)).first;
  (awaitsCondition ? found->second.waiting : found->second.blocked).push_back(thread.object);
}

std::vector<Monitor> findSynchronizers(const ThreadSet& threads, Diagnostics& diagnostics) {
  std::map<Address, Monitor> byAddress;
  for (const Thread& thread : threads.all()) {
    if (thread.waitKind != WaitKind::parked || thread.waitObject == 0) continue;
    diagnostics.attempt(fmt::format("what \"{}\" is parked on", thread.name),
                        [&] { addParkedThread(ObjectReader(threads.jvm()), thread, byAddress); });
  }
  std::vector<Monitor> locks;
  locks.reserve(byAddress.size());
  for (auto& [address, lock] : byAddress) locks.push_back(std::move(lock));
  return locks;
}

/// A thread waits for one lock at most, so this is its only edge in the graph.
struct LockWait {
  DeadlockedThread waiter;
  const Thread* owner = nullptr;
};

std::unordered_map<const Thread*, LockWait> findLockWaits(const ThreadSet& threads,
                                                          Diagnostics& diagnostics) {
  std::unordered_map<const Thread*, LockWait> waits;
  for (const Monitor& lock : findSynchronizers(threads, diagnostics))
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
  std::ranges::move(findSynchronizers(threads, diagnostics), std::back_inserter(locks));
  std::ranges::stable_sort(locks, {}, &Monitor::object);
  return locks;
}

void addUncontendedSynchronizers(const Jvm& jvm, Work& work, std::vector<Monitor>& locks) {
  std::unordered_set<Address> known;
  for (const Monitor& lock : locks)
    if (lock.kind == kSynchronizerKind) known.insert(lock.object);
  const Classes& classes = jvm.classes();
  const ObjectReader reader(jvm);
  std::vector<Address> unseen;
  const auto ownable = maskOf(classes, withSubclasses(classes, classes.named(kOwnableClass)));
  forEachObject(jvm, work, ownable, [&](const HeapObject& object) {
    if (!known.contains(object.address)) unseen.push_back(object.address);
    return true;
  });
  for (const Address address : unseen) {
    work.diagnostics.attempt("a synchronizer", [&] {
      Monitor lock = readSynchronizer(reader, reader.at(address));
      if (lock.owner != 0) locks.push_back(std::move(lock));
    });
  }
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
