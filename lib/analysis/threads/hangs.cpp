#include "analysis/threads/hangs.h"

#include <fmt/format.h>

#include <array>

#include "base/text.h"

namespace jddr {
namespace {

bool hasTimeout(const Thread* thread) { return thread->state == ThreadState::timedWaiting; }

Hang hangOfCycle(const ThreadSet& threads, const Deadlock& cycle, Diagnostics& diagnostics) {
  Hang hang{.kind = Hang::Kind::deadlock,
            .summary = "Deadlock of " + describeCycle(cycle),
            .advice = "Take these in one order everywhere, or give one up before waiting."};
  for (const DeadlockedThread& each : cycle) hang.threads.push_back(each.thread);
  if (std::ranges::count(cycle, Awaited::initialization, &DeadlockedThread::awaited) != 0)
    hang.advice =
        "Keep the static initializer from needing the other, or run it before the threads start.";
  hang.proved = std::ranges::none_of(hang.threads, hasTimeout);
  addEvidence(hang, cycle.size(), [&](size_t index) {
    return describeWait(threads, {cycle[index].thread, cycle[index].awaited, cycle[index].lock},
                        cycle[(index + 1) % cycle.size()].thread, diagnostics);
  });
  return hang;
}

Hang hangOfDeadOwner(const ThreadSet& threads, const std::vector<const Wait*>& waits,
                     Diagnostics& diagnostics) {
  const Wait& first = *waits.front();
  Hang hang{
      .kind = Hang::Kind::deadOwner,
      .summary = fmt::format("{} ended with a lock held, for which {} {}", first.endedHolder,
                             countOf(waits.size(), "thread"), waits.size() == 1 ? "waits" : "wait"),
      .advice = "Unlock it on every way out, as in a finally block."};
  for (const Wait* wait : waits) hang.threads.push_back(wait->thread);
  // A program's own lock may be one that any thread can release.
  hang.proved =
      !std::ranges::all_of(hang.threads, hasTimeout) &&
      (first.awaited == Awaited::mutex || classNameAt(threads.jvm(), first.lock, diagnostics)
                                              .starts_with("java.util.concurrent.locks."));
  addEvidence(hang, waits.size(), [&](size_t index) {
    return describeWait(threads, *waits[index], nullptr, diagnostics);
  });
  return hang;
}

/// Adds those that the set has, each with what it is doing.
void addThreads(Hang& hang, const ThreadSet& threads, const std::vector<Address>& addresses,
                std::string_view doing, Diagnostics& diagnostics) {
  const size_t first = hang.threads.size();
  for (const Address address : addresses)
    if (const Thread* thread = threads.byAddress(address)) hang.threads.push_back(thread);
  addEvidence(hang, hang.threads.size() - first, [&](size_t index) {
    const Thread& thread = *hang.threads[first + index];
    return fmt::format("\"{}\" {} at {}", labelOf(thread), doing,
                       placeOf(threads, thread, diagnostics));
  });
}

}  // namespace

std::string Hang::message() const {
  return fmt::format("{}: {}", summary, fmt::join(evidence, "; "));
}

std::string_view nameOf(Hang::Kind kind) {
  constexpr std::array kNames = {"deadlock",  "lock_upgrade", "dead_owner",     "starved_pool",
                                 "safepoint", "gc_locker",    "pinned_carriers"};
  return kNames.at(static_cast<size_t>(kind));
}

void addEvidence(Hang& hang, size_t count, const std::function<std::string(size_t)>& describe) {
  constexpr size_t kMaxLines = 8;
  for (size_t index = 0; index < std::min(count, kMaxLines); ++index)
    hang.evidence.push_back(describe(index));
  if (count > kMaxLines) hang.evidence.push_back("and " + withCommas(count - kMaxLines) + " more");
}

std::vector<Hang> findLockHangs(const ThreadSet& threads, const std::vector<Wait>& waits,
                                const std::vector<Deadlock>& cycles, Diagnostics& diagnostics) {
  std::vector<Hang> hangs;
  hangs.reserve(cycles.size());
  for (const Deadlock& cycle : cycles) hangs.push_back(hangOfCycle(threads, cycle, diagnostics));
  std::map<Address, std::vector<const Wait*>> byAbandonedLock;
  for (const Wait& wait : waits) {
    if (isUpgrade(wait)) {
      hangs.push_back({Hang::Kind::lockUpgrade,
                       {wait.thread},
                       fmt::format("\"{}\" holds a read lock and asks for its write lock",
                                   labelOf(*wait.thread)),
                       {describeWait(threads, wait, wait.thread, diagnostics)},
                       "Release the read lock first, and check again under the write lock.",
                       !hasTimeout(wait.thread)});
    } else if (!wait.endedHolder.empty()) {
      byAbandonedLock[wait.lock].push_back(&wait);
    }
  }
  for (const auto& [lock, waiters] : byAbandonedLock)
    hangs.push_back(hangOfDeadOwner(threads, waiters, diagnostics));
  return hangs;
}

std::vector<Hang> findVmHangs(const ThreadSet& threads, const Safepoint& safepoint,
                              const GcLocker& locker, Diagnostics& diagnostics) {
  constexpr double kLeastSeconds = 0.25;  // Any dump may catch one of the usual, brief ones.
  std::vector<Hang> hangs;
  if (!locker.holders.empty()) {
    Hang& hang = hangs.emplace_back(
        Hang{.kind = Hang::Kind::gcLocker,
             .summary = "A collection waits for native code to leave a JNI critical region",
             .advice = "Do not block between GetPrimitiveArrayCritical or GetStringCritical and "
                       "its release."});
    addThreads(hang, threads, locker.holders, "is in a critical region", diagnostics);
    hang.awaitedByVm = hang.threads.size();
    addThreads(hang, threads, locker.stalled, "waits for the collection", diagnostics);
  } else if (!safepoint.stillRunning.empty() &&
             safepoint.seconds.value_or(kLeastSeconds) >= kLeastSeconds) {
    Hang& hang = hangs.emplace_back(Hang{
        .kind = Hang::Kind::safepoint,
        .summary = fmt::format(
            "The VM {} for {} to stop{}{}",
            safepoint.seconds ? fmt::format("has waited {:.1f} s", *safepoint.seconds) : "waits",
            countOf(safepoint.stillRunning.size(), "thread"),
            safepoint.operation.empty() ? "" : ", to run ", safepoint.operation),
        .advice =
            "A long counted loop or a large array copy has no safepoint in it: split it up."});
    addThreads(hang, threads, safepoint.stillRunning, "still runs", diagnostics);
    hang.awaitedByVm = hang.threads.size();
    if (!safepoint.seconds)
      diagnostics.warn(
          "the dump does not say how long the VM has waited for a safepoint, so that it hangs is "
          "a guess: compare with a second dump");
  }
  return hangs;
}

}  // namespace jddr
