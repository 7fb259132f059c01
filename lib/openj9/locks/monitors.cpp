#include "openj9/locks/monitors.h"

#include <map>

#include "base/text.h"
#include "openj9/gc/tables.h"
#include "openj9/stacks/threads.h"
#include "structures/openj9/stacks.h"

namespace jddr::openj9::stacks {
namespace {

class MonitorCensus {
 public:
  MonitorCensus(const Jvm& jvm, const J9Threads& threads, Diagnostics& diagnostics)
      : jvm_(jvm), threads_(threads), diagnostics_(diagnostics) {}

  std::vector<Monitor> take() {
    diagnostics_.attempt("the table of monitors", [&] {
      gc::forEachMonitor(jvm_, [&](const gc::TableEntry& each) {
        candidates_[each.object].tableEntry = each.entry;
      });
    });
    for (const Thread& platform : threads_.all()) {
      addThread(platform);
      if (const auto mounted = readMountedThread(jvm_, platform, diagnostics_)) addThread(*mounted);
    }
    std::vector<Monitor> monitors;
    for (auto& [object, candidate] : candidates_) {
      Monitor& monitor = candidate.monitor;
      monitor.object = object;
      diagnostics_.attempt("the monitor of " + hex(object), [&, &each = candidate] { read(each); });
      if (monitor.owner != 0 || !monitor.blocked.empty() || !monitor.waiting.empty())
        monitors.push_back(std::move(monitor));
    }
    return monitors;
  }

 private:
  struct Candidate {
    Monitor monitor;
    Address tableEntry = 0;
    /// Threads whose stacks say that they have entered it. One may be waiting on it.
    std::map<Address, Address> claimantsByVmThread;
  };

  void addThread(const Thread& thread) {
    runningOn_[thread.address] = thread.object;
    if (thread.waitObject != 0 && thread.waitKind == WaitKind::monitorEnter)
      candidates_[thread.waitObject].monitor.blocked.push_back(thread.object);
    if (thread.waitObject != 0 && thread.waitKind == WaitKind::objectWait)
      candidates_[thread.waitObject].monitor.waiting.push_back(thread.object);
    const auto claim = [&](Address object) {
      candidates_[object].claimantsByVmThread[thread.address] = thread.object;
    };
    const Stack stack = threads_.stackOf(thread, diagnostics_);
    for (const std::vector<Address>& objects : readHeldMonitors(jvm_, stack, diagnostics_))
      std::ranges::for_each(objects, claim);
    diagnostics_.attempt("the monitors that a thread has entered", [&] {
      for (const J9MonitorEnterRecordPointer& record : monitorRecordsOf(jvm_.context(), stack.top))
        claim(jvm_.objects().decodeHandle(record.object().address()));
    });
    diagnostics_.attempt("the thread at " + hex(thread.address), [&] {
      const J9VMThreadPointer vmThread(jvm_.context(), thread.address);
      vmThreadsByOsThread_[vmThread.osThread().address()] = thread.address;
    });
  }

  void read(Candidate& candidate) const {
    Monitor& monitor = candidate.monitor;
    const LockWord lock = decodeLockWord(jvm_.context(), lockWordOf(candidate));
    monitor.kind = lock.monitor != 0 ? "inflated" : lock.reserved ? "reserved" : "thin";
    if (lock.monitor == 0) {
      monitor.entries = lock.entries;
      if (lock.entries != 0) monitor.owner = ownerOn(lock.thread, candidate);
      return;
    }
    const J9ObjectMonitorPointer inflated(jvm_.context(), lock.monitor);
    const J9ThreadPointer osThread = inflated.monitor().owner();
    if (osThread.isNull() || inflated.monitor().count() == 0) return;
    monitor.entries = inflated.monitor().count().value();
    const auto vmThread = vmThreadsByOsThread_.find(osThread.address());
    monitor.owner = vmThread != vmThreadsByOsThread_.end() ? ownerOn(vmThread->second, candidate)
                                                           : unmountedOwnerOf(inflated);
  }

  /// An object whose class gives it no lock word has one in its entry of the table.
  uint64_t lockWordOf(const Candidate& candidate) const {
    const Context& context = jvm_.context();
    const Object object = jvm_.objects().objectAt(candidate.monitor.object);
    const IDATA offset = J9ClassPointer(context, object.klass->address).lockOffset();
    if (offset >= 0)
      return ObjectMonitorReferencePointer(context, object.address)
          .addOffset(offset)
          .at(0)
          .address();
    if (candidate.tableEntry == 0) return 0;
    return J9ObjectMonitorPointer(context, candidate.tableEntry).alternateLockword().address();
  }

  /// A carrier and its virtual thread share a J9VMThread.
  Address ownerOn(Address vmThread, const Candidate& candidate) const {
    for (const auto* threads : {&candidate.claimantsByVmThread, &runningOn_})
      if (const auto found = threads->find(vmThread); found != threads->end()) return found->second;
    throw CorruptData(vmThread, "its owner is no live thread");
  }

  Address unmountedOwnerOf(const J9ObjectMonitorPointer& monitor) const {
    const std::optional<J9VMContinuationPointer> owner = monitor.ownerContinuation();
    const std::optional<VoidPointer> thread =
        owner && !owner->isNull() ? owner->vthread() : std::nullopt;
    if (!thread) throw CorruptData(monitor.address(), "its owner is no live thread");
    return jvm_.objects().decodeHandle(thread->address());
  }

  const Jvm& jvm_;
  const J9Threads& threads_;
  Diagnostics& diagnostics_;
  std::map<Address, Candidate> candidates_;
  std::map<Address, Address> runningOn_;
  std::map<Address, Address> vmThreadsByOsThread_;
};

}  // namespace

LockWord decodeLockWord(const Context& vm, uint64_t word) {
  const uint64_t inflated = LockBits::OBJECT_HEADER_LOCK_INFLATED(vm);
  if ((word & inflated) != 0) return {.monitor = word & ~inflated};

  const Scalar bits = word & LockBits::OBJECT_HEADER_LOCK_BITS_MASK(vm);
  LockWord lock{.thread = word - bits.bits()};
  if (lock.thread == 0) return lock;
  lock.reserved = bits.anyBitsIn(LockBits::OBJECT_HEADER_LOCK_RESERVED(vm));
  // A plain lock counts from its second entry. The other two kinds can name a thread and be free.
  if (bits.anyBitsIn(LockBits::OBJECT_HEADER_LOCK_LEARNING(vm).value_or(0))) {
    lock.entries =
        (bits >> LockBits::OBJECT_HEADER_LOCK_LEARNING_RECURSION_OFFSET(vm).value_or(0)).bits();
  } else {
    lock.entries = (bits >> LockBits::OBJECT_HEADER_LOCK_V2_RECURSION_OFFSET(vm)).bits();
    if (!lock.reserved) ++lock.entries;
  }
  return lock;
}

std::vector<Monitor> readMonitors(const Jvm& jvm, const J9Threads& threads,
                                  Diagnostics& diagnostics) {
  return MonitorCensus(jvm, threads, diagnostics).take();
}

}  // namespace jddr::openj9::stacks
