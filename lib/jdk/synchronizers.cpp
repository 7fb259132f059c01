#include <fmt/format.h>

#include <map>

#include "jdk/library.h"
#include "jdk/object_reader.h"

namespace jddr {
namespace {

constexpr std::string_view kOwnableClass = "java.util.concurrent.locks.AbstractOwnableSynchronizer";
constexpr JavaField kExclusiveOwner{kOwnableClass, "exclusiveOwnerThread"};
// Only the JDK's reentrant locks are known to count their holds in `state`.
constexpr JavaField kHolds{"java.util.concurrent.locks.ReentrantLock$Sync", "state"};
constexpr JavaField kWriteHolds{kReadWriteLockClass, "state"};
constexpr JavaField kLockOfCondition{{}, "this$0"};
constexpr std::string_view kConditionClasses[] = {
    "java.util.concurrent.locks.AbstractQueuedSynchronizer$ConditionObject",
    "java.util.concurrent.locks.AbstractQueuedLongSynchronizer$ConditionObject"};

void checkSynchronizerClasses(const Classes& classes, Diagnostics& diagnostics) {
  diagnostics.attempt("the locks of java.util.concurrent", [&] {
    for (const JavaField& field : {kExclusiveOwner, kHolds, kWriteHolds})
      findJdkClass(classes, field.owner);
    for (const std::string_view name : kConditionClasses) findJdkClass(classes, name);
  });
}

Monitor readSynchronizer(const ObjectReader& reader, const Object& object) {
  Monitor lock{.object = object.address, .kind = std::string(kSynchronizerKind)};
  lock.owner = reader.get(object, kExclusiveOwner).address();
  if (lock.owner == 0) return lock;
  lock.entries = 1;
  if (object.klass->extends(kHolds.owner)) lock.entries = reader.get(object, kHolds).bits;
  if (object.klass->extends(kWriteHolds.owner))
    lock.entries = lowBits(reader.get(object, kWriteHolds).bits, 16);
  return lock;
}

void addParkedThread(const ObjectReader& reader, const Thread& thread,
                     std::map<Address, Monitor>& locks) {
  std::optional<Object> blocker = reader.at(thread.waitObject);
  const bool awaitsCondition = blocker->klass->name.ends_with("Synchronizer$ConditionObject");
  if (awaitsCondition) blocker = reader.follow(*blocker, kLockOfCondition);
  if (!blocker || !blocker->klass->extends(kOwnableClass)) return;
  auto found = locks.find(blocker->address);
  if (found == locks.end())
    found = locks.emplace(blocker->address, readSynchronizer(reader, *blocker)).first;
  (awaitsCondition ? found->second.waiting : found->second.blocked).push_back(thread.object);
}

/// What a ThreadLocal holds for a thread.
std::optional<Object> threadLocalValue(const ObjectReader& reader, Address thread, Address local) {
  constexpr JavaField kLocals{"java.lang.Thread", "threadLocals"}, kTable{{}, "table"};
  constexpr JavaField kLocal{"java.lang.ref.Reference", "referent"}, kValue{{}, "value"};
  const auto map = reader.follow(reader.at(thread), kLocals);
  const auto table = map ? reader.follow(*map, kTable) : std::nullopt;
  for (const JavaValue& entry : table ? reader.elements(*table) : std::vector<JavaValue>())
    if (entry.address() != 0 && reader.get(reader.at(entry.address()), kLocal).address() == local)
      return reader.follow(reader.at(entry.address()), kValue);
  return std::nullopt;
}

}  // namespace

// The lock names its first reader. Each of the others counts its holds in a ThreadLocal.
std::vector<Address> readHoldersOf(const ObjectReader& reader, const Object& lock,
                                   const std::vector<Thread>& threads) {
  constexpr JavaField kFirstReader{kReadWriteLockClass, "firstReader"};
  constexpr JavaField kReadHolds{kReadWriteLockClass, "readHolds"}, kCount{{}, "count"};
  const Address first = reader.get(lock, kFirstReader).address();
  const Address holds = reader.get(lock, kReadHolds).address();
  std::vector<Address> holders;
  if (first != 0) holders.push_back(first);
  for (const Thread& thread : threads) {
    if (thread.object == 0 || thread.object == first) continue;
    const auto counter = threadLocalValue(reader, thread.object, holds);
    if (counter && reader.get(*counter, kCount).integer() > 0) holders.push_back(thread.object);
  }
  return holders;
}

Address firstWaiterOf(const ObjectReader& reader, const Object& lock) {
  constexpr JavaField kHead{{}, "head"}, kNext{{}, "next"}, kWaiter{{}, "waiter", "thread"};
  const auto head = reader.follow(lock, kHead);
  const auto first = head ? reader.follow(*head, kNext) : std::nullopt;
  return first ? reader.get(*first, kWaiter).address() : 0;
}

std::vector<Monitor> findAwaitedSynchronizers(const Jvm& jvm, const std::vector<Thread>& threads,
                                              Diagnostics& diagnostics) {
  checkSynchronizerClasses(jvm.classes(), diagnostics);
  std::map<Address, Monitor> byAddress;
  for (const Thread& thread : threads) {
    if (thread.waitKind != WaitKind::parked || thread.waitObject == 0) continue;
    diagnostics.attempt(fmt::format("what \"{}\" is parked on", thread.name),
                        [&] { addParkedThread(ObjectReader(jvm), thread, byAddress); });
  }
  std::vector<Monitor> locks;
  locks.reserve(byAddress.size());
  for (auto& [address, lock] : byAddress) locks.push_back(std::move(lock));
  return locks;
}

std::vector<Monitor> findHeldSynchronizers(const Jvm& jvm, Work& work) {
  checkSynchronizerClasses(jvm.classes(), work.diagnostics);
  const ObjectReader reader(jvm);
  std::vector<Monitor> locks;
  forEachJdkInstance(jvm, kOwnableClass, work, [&](const Object& object) {
    Monitor lock = readSynchronizer(reader, object);
    if (lock.owner != 0) locks.push_back(std::move(lock));
  });
  return locks;
}

}  // namespace jddr
