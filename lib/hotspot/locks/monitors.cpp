#include <fmt/format.h>

#include <map>

#include "hotspot/stacks/hotspot_threads.h"
#include "structures/hotspot/java_threads.h"
#include "structures/hotspot/vm.h"

namespace jddr::hotspot::execution {
namespace {

class MonitorCensus {
 public:
  MonitorCensus(const Runtime& runtime, const Threads& threads, Diagnostics& diagnostics)
      : runtime_(runtime),
        threads_(threads),
        diagnostics_(diagnostics),
        ownersAreIds_(JavaThreadPointer::_monitor_owner_idOffset(runtime.context).has_value()) {}

  std::vector<Monitor> take() {
    for (const Thread& thread : threads_.all()) addThread(thread);
    for (const Address monitor : objectMonitors(runtime_, diagnostics_))
      diagnostics_.attempt("a monitor", [&] { addInflated({runtime_.context, monitor}); });
    if (involvesUnmountedThreads()) addUnmountedThreads();

    std::vector<Monitor> monitors;
    for (auto& [object, entry] : entries_) {
      Monitor& monitor = entry.monitor;
      monitor.object = object;
      diagnostics_.attempt("a locked object", [&, &locked = entry] { settle(locked); });
      if (monitor.owner != 0 || !monitor.blocked.empty() || !monitor.waiting.empty())
        monitors.push_back(std::move(monitor));
    }
    return monitors;
  }

 private:
  // A monitor that a second thread inflated does not know its owner yet.
  static constexpr uint64_t kAnonymousOwner = 1;
  static constexpr uint64_t kFirstThreadId = 3;

  struct Entry {
    Monitor monitor;  ///< With the owner that the stacks show.
    std::optional<ObjectMonitorPointer> inflated;
    bool isSurelyHeld = false;  ///< That owner waits for something else, so its frames are settled.
  };

  void addThread(const Thread& thread) {
    const Address awaited = thread.awaitsMonitor() ? thread.waitObject : 0;
    if (awaited != 0) {
      Monitor& monitor = entries_[awaited].monitor;
      (thread.waitKind == WaitKind::monitorEnter ? monitor.blocked : monitor.waiting)
          .push_back(thread.object);
    }
    const bool isWaiting = awaited != 0 || thread.waitKind == WaitKind::parked ||
                           thread.waitKind == WaitKind::sleeping;
    for (const Frame& frame : threads_.frames(thread, diagnostics_)) {
      for (const Address object : frame.lockedObjects) {
        if (object == awaited) continue;  // Object.wait() has given it up.
        Entry& entry = entries_[object];
        entry.monitor.owner = thread.object;
        ++entry.monitor.entries;
        entry.isSurelyHeld |= isWaiting;
      }
    }
    owners_[ownersAreIds_ ? static_cast<uint64_t>(thread.javaId) : thread.address] = thread.object;
    if (thread.isVirtual) return;
    stacksByEnd_[thread.javaStack.end] = &thread;
    diagnostics_.attempt(fmt::format("thread \"{}\"", thread.name), [&] {
      // A carrier has the id of the virtual thread that it runs, and stands for it here.
      if (const auto id = JavaThreadPointer(runtime_.context, thread.address)._monitor_owner_id())
        owners_[id->bits()] = thread.object;
      const AddressRange locks = lockStackOf(runtime_, thread);
      const uint16_t color = runtime_.colorsOf(thread.address).ofHead();
      for (Address slot = locks.start; slot < locks.end; slot += runtime_.wordBytes)
        entries_[runtime_.objectIn(slot, color)].monitor.owner = thread.object;
    });
  }

  void addInflated(const ObjectMonitorPointer& monitor) {
    const bool isIdle =
        monitor._owner() == 0 && monitor._waiters() == 0 && monitor._contentions().value_or(0) <= 0;
    const Address object = objectOfMonitor(runtime_, monitor.address());
    if (object != 0 && (!isIdle || entries_.contains(object))) entries_[object].inflated = monitor;
  }

  bool involvesUnmountedThreads() const {
    if (!ownersAreIds_ || !usesContinuations(runtime_)) return false;
    return std::ranges::any_of(entries_, [&](const auto& each) {
      const Monitor& monitor = each.second.monitor;
      const auto& inflated = each.second.inflated;
      if (!inflated) return false;
      const Scalar owner = inflated->_owner();
      const int64_t queued = int64_t{inflated->_waiters().value()} +
                             std::max(inflated->_contentions().value_or(0).value(), 0);
      return (owner >= kFirstThreadId && !owners_.contains(owner.bits())) ||
             (owner == kAnonymousOwner && monitor.owner == 0) ||
             queued > std::ssize(monitor.blocked) + std::ssize(monitor.waiting);
    });
  }

  void addUnmountedThreads() {
    Work work;
    for (const Thread& thread : threads_.virtualThreads(work))
      if (thread.carrier == 0) addThread(thread);
    diagnostics_.merge(work.diagnostics);
  }

  /// The thread that an owner field names: by its id, its address or an address in its stack.
  Address threadNamedBy(uint64_t owner) const {
    if (const auto known = owners_.find(owner); known != owners_.end()) return known->second;
    const auto stack = stacksByEnd_.upper_bound(owner);
    const bool inStack = stack != stacksByEnd_.end() && stack->second->javaStack.contains(owner);
    return inStack ? stack->second->object : 0;
  }

  // The stacks may be ahead of the lock or behind it, so the object and its monitor decide.
  void settle(Entry& entry) const {
    const Context& context = runtime_.context;
    Monitor& monitor = entry.monitor;
    const Scalar mark = OopDescPointer(context, monitor.object)._mark();
    const Scalar tag = mark & MarkWordPointer::lock_mask_in_place(context);
    const auto biasMask = MarkWordPointer::biased_lock_mask_in_place(context);
    if (entry.inflated) {
      monitor.kind = "inflated";
      const uint64_t owner = entry.inflated->_owner().value();
      const Address thread = owner < kFirstThreadId ? 0 : threadNamedBy(owner);
      if (owner == 0 || (thread != 0 && thread != monitor.owner)) {
        if (entry.isSurelyHeld)
          throw CorruptData(monitor.object, "its monitor does not name the thread that holds it");
        monitor.owner = thread;
        monitor.entries = 0;
      }
      if (monitor.owner != 0)
        monitor.entries = std::max(monitor.entries, entry.inflated->_recursions().bits() + 1);
    } else if (biasMask && (mark & *biasMask) == MarkWordPointer::biased_lock_pattern(context)) {
      monitor.kind = "biased";
    } else {
      monitor.kind = tag == MarkWordPointer::monitor_value(context) ? "inflated" : "thin";
      if (tag == MarkWordPointer::unlocked_value(context)) monitor.owner = 0;
    }
    monitor.entries = monitor.owner == 0 ? 0 : std::max<uint64_t>(monitor.entries, 1);
  }

  const Runtime& runtime_;
  const Threads& threads_;
  Diagnostics& diagnostics_;
  const bool ownersAreIds_;
  std::map<Address, Entry> entries_;
  std::unordered_map<uint64_t, Address> owners_;
  std::map<Address, const Thread*> stacksByEnd_;
};

}  // namespace

std::vector<Monitor> findMonitors(const Runtime& runtime, const Threads& threads,
                                  Diagnostics& diagnostics) {
  return MonitorCensus(runtime, threads, diagnostics).take();
}

}  // namespace jddr::hotspot::execution
