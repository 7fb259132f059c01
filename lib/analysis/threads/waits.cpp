#include "analysis/threads/waits.h"

#include <fmt/format.h>

#include "analysis/threads/incident.h"
#include "base/text.h"
#include "jdk/library.h"
#include "jdk/thread_object.h"

namespace jddr {
namespace {

std::string quotedName(std::string_view name) { return fmt::format("\"{}\"", name); }

class WaitFinder {
 public:
  WaitFinder(const ThreadSet& threads, Diagnostics& diagnostics)
      : threads_(threads), jvm_(threads.jvm()), reader_(jvm_), diagnostics_(diagnostics) {}

  std::vector<Wait> find() && {
    const bool isLog = jvm_.memory().dump().isLog();
    if (isLog) addLoggedSynchronizers();
    for (const Monitor& lock : isLog ? std::vector<Monitor>()
                                     : findAwaitedSynchronizers(jvm_, threads_.all(), diagnostics_))
      diagnostics_.attempt("the holders of the lock at " + hex(lock.object),
                           [&] { addSynchronizer(lock); });
    addMonitors();
    for (const Thread& thread : threads_.all())
      diagnostics_.attempt(fmt::format("what \"{}\" waits for", thread.name), [&] {
        if (!thread.awaitedClass.empty()) {
          add({&thread, Awaited::initialization, thread.waitObject},
              threads_.byAddress(thread.initializer));
        } else if (const Thread* joined = joinedBy(thread)) {
          add({&thread, Awaited::threadEnd, joined->object}, joined);
        }
      });
    addMutexes();

    std::vector<Wait> waits;
    const auto take = [&](const Thread* thread) {
      if (auto wait = waits_.extract(thread)) waits.push_back(std::move(wait.mapped()));
    };
    for (const Thread& thread : threads_.all()) take(&thread);
    for (const auto& [id, wait] : threads_.mutexWaits()) take(threads_.runningOn(id));
    return waits;
  }

 private:
  void add(Wait wait, const Thread* holder) {
    if (holder != nullptr) wait.holders.push_back(holder);
    if (!wait.holders.empty() || !wait.endedHolder.empty()) waits_[wait.thread] = std::move(wait);
  }

  void addHolder(Wait& wait, Address holder) const {
    if (const Thread* thread = threads_.byObject(holder)) return wait.holders.push_back(thread);
    const bool isVirtual = reader_.at(holder).klass->extends(kVirtualThreadClass);
    if (isVirtual ? threads_.hasVirtual() && diagnostics_.complete() : hasEnded(reader_, holder))
      wait.endedHolder = quotedName(threads_.nameOf(holder));
  }

  bool isIn(const Thread& thread, std::string_view className, std::string_view method) const {
    return std::ranges::any_of(
        jvm_.threads().frames(thread, diagnostics_), [&](const Frame& frame) {
          return frame.className == className && frame.method.find(method) != std::string::npos;
        });
  }

  bool wantsToWrite(const Thread& thread) const {
    return isIn(thread, "java.util.concurrent.locks.ReentrantReadWriteLock$WriteLock", "ock");
  }

  void addSynchronizer(const Monitor& lock) {
    const Object object = reader_.at(lock.object);
    if (lock.blocked.empty() || (lock.owner == 0 && !object.klass->extends(kReadWriteLockClass)))
      return;
    Wait holding{nullptr, lock.owner != 0 ? Awaited::synchronizer : Awaited::readers, lock.object};
    for (const Address holder :
         lock.owner != 0 ? std::vector{lock.owner} : readHoldersOf(reader_, object, threads_.all()))
      addHolder(holding, holder);
    for (const Address waiter : lock.blocked) {
      holding.thread = threads_.byObject(waiter);
      if (holding.thread == nullptr) continue;
      if (lock.owner != 0 || wantsToWrite(*holding.thread)) {
        add(holding, nullptr);
      } else if (const Thread* first = threads_.byObject(firstWaiterOf(reader_, object));
                 first != nullptr && wantsToWrite(*first)) {
        add({holding.thread, Awaited::firstWriter, lock.object}, first);
      }
    }
  }

  void addLoggedSynchronizers() {
    for (const Monitor& lock : jvm_.threads().monitors(diagnostics_))
      for (const Address waiter :
           lock.kind == kSynchronizerKind ? lock.blocked : std::vector<Address>())
        if (const Thread* thread = threads_.byObject(waiter))
          add({thread, Awaited::synchronizer, lock.object}, threads_.byObject(lock.owner));
  }

  void addMonitors() {
    if (std::ranges::count(threads_.all(), WaitKind::monitorEnter, &Thread::waitKind) == 0) return;
    std::unordered_map<Address, Address> owners;
    for (const Monitor& monitor : jvm_.threads().monitors(diagnostics_))
      owners.emplace(monitor.object, monitor.owner);
    for (const Thread& thread : threads_.all()) {
      const auto owner = owners.find(thread.waitObject);
      // A thread that has just won a monitor still says for a moment that it wants it.
      if (thread.waitKind == WaitKind::monitorEnter && owner != owners.end() &&
          owner->second != thread.object)
        add({&thread, Awaited::monitor, thread.waitObject}, threads_.byObject(owner->second));
    }
  }

  // A join with a timeout is how many a healthy thread looks in on another.
  const Thread* joinedBy(const Thread& thread) {
    if (thread.state != ThreadState::waiting || thread.waitObject == 0) return nullptr;
    if (thread.waitKind == WaitKind::objectWait) {
      const Thread* joined = threads_.byObject(thread.waitObject);
      return joined != nullptr && isIn(thread, "java.lang.Thread", "join") ? joined : nullptr;
    }
    if (!virtualByBlocker_) {
      virtualByBlocker_.emplace();
      for (const Thread& each : threads_.all())
        if (each.isVirtual) (*virtualByBlocker_)[joinBlockerOf(reader_, each.object)] = &each;
    }
    const auto found = virtualByBlocker_->find(thread.waitObject);
    return found == virtualByBlocker_->end() ? nullptr : found->second;
  }

  void addMutexes() {
    for (const auto& [id, mutex] : threads_.mutexWaits()) {
      Wait wait{threads_.runningOn(id), Awaited::mutex, mutex.mutex};
      const Thread* owner = threads_.runningOn(mutex.ownerId);
      if (owner == nullptr && jvm_.memory().dump().damage.complete())
        wait.endedHolder = fmt::format("native thread {}", mutex.ownerId);
      if (wait.thread != nullptr) add(std::move(wait), owner);
    }
  }

  const ThreadSet& threads_;
  const Jvm& jvm_;
  const ObjectReader reader_;
  Diagnostics& diagnostics_;
  std::unordered_map<const Thread*, Wait> waits_;
  std::optional<std::unordered_map<Address, const Thread*>> virtualByBlocker_;
};

}  // namespace

std::vector<Wait> findWaits(const ThreadSet& threads, Diagnostics& diagnostics) {
  return WaitFinder(threads, diagnostics).find();
}

std::string placeOf(const ThreadSet& threads, const Thread& thread, Diagnostics& diagnostics) {
  std::string place;
  if (const auto mutex = threads.mutexWaits().find(thread.nativeId);
      mutex != threads.mutexWaits().end())
    place = stableNameOf(mutex->second.caller);
  if (thread.object == 0) return place;
  const std::vector<Frame> frames = threads.jvm().threads().frames(thread, diagnostics);
  if (const Frame* frame = culpritOf(frames))
    place += (place.empty() ? "" : " from ") + describeFrame(*frame);
  return place.empty() ? "no Java frame" : place;
}

std::string describeWait(const ThreadSet& threads, const Wait& wait, const Thread* holder,
                         Diagnostics& diagnostics) {
  const std::string who =
      holder != nullptr ? quotedName(labelOf(*holder)) : wait.endedHolder + ", which has ended";
  const auto lock = [&] {
    return fmt::format("<{:#x}> (a {})", wait.lock,
                       classNameAt(threads.jvm(), wait.lock, diagnostics));
  };
  std::string what;
  switch (wait.awaited) {
    case Awaited::monitor: what = fmt::format("the monitor {}, held by {}", lock(), who); break;
    case Awaited::synchronizer: what = fmt::format("the lock {}, held by {}", lock(), who); break;
    case Awaited::readers:
      what = fmt::format("the write lock {}, whose read lock is held by {}", lock(), who);
      break;
    case Awaited::firstWriter:
      what = fmt::format("the read lock {}, behind the writer {}", lock(), who);
      break;
    case Awaited::initialization:
      what = fmt::format("the initialization of {}, by {}", wait.thread->awaitedClass, who);
      break;
    case Awaited::threadEnd: what = "the end of " + who; break;
    case Awaited::mutex:
      what = fmt::format("the pthread mutex <{:#x}>, held by {}", wait.lock, who);
      break;
  }
  return fmt::format("\"{}\" waits at {}{} for {}", labelOf(*wait.thread),
                     placeOf(threads, *wait.thread, diagnostics),
                     wait.thread->state == ThreadState::timedWaiting ? ", with a timeout," : "",
                     what);
}

}  // namespace jddr
