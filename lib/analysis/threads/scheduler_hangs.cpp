#include <fmt/format.h>

#include "analysis/threads/hangs.h"
#include "base/text.h"
#include "jdk/executors.h"

namespace jddr {
namespace {

/// By its frames, as a thread factory may wrap the worker in a task of its own. 0 if it is in none.
Address poolOf(const Jvm& jvm, const Thread& thread, Diagnostics& diagnostics) {
  const ObjectReader reader(jvm);
  for (const std::vector<FrameSlot>& frame : jvm.threads().slots(thread, diagnostics))
    for (const FrameSlot& slot : frame)
      if (slot.isReference && !slot.guessed && slot.value != 0)
        if (const auto pool = poolOfWorker(reader, reader.at(slot.value));
            pool && reader.field(reader.at(slot.value), "thread").value_or(JavaValue()).address() ==
                        thread.object)
          return pool->address;
  return 0;
}

std::optional<Hang> starvationOf(const ThreadSet& threads, const Object& object,
                                 const std::vector<const Thread*>& waiters,
                                 Diagnostics& diagnostics) {
  const ObjectReader reader(threads.jvm());
  const ThreadPool pool = readThreadPool(reader, object);
  if (waiters.size() < pool.workers) return std::nullopt;
  const std::unordered_map<Address, bool> blockers = blockersBehind(reader, pool);
  Hang hang{
      .kind = Hang::Kind::starvedPool,
      .threads = waiters,
      .summary = fmt::format("Every worker of the {} at {:#x} waits for a task that is queued "
                             "behind it ({}, {} queued)",
                             object.klass->name, object.address, countOf(pool.workers, "worker"),
                             countOf(pool.queued.size(), "task")),
      .advice = "Run the inner tasks in another pool, or chain them and do not wait.",
      .proved = !pool.mayGrow};
  for (const Thread* thread : waiters) {
    const auto blocker = blockers.find(thread->waitObject);
    if (blocker == blockers.end()) return std::nullopt;
    hang.proved = hang.proved && blocker->second && thread->state == ThreadState::waiting;
  }
  addEvidence(hang, waiters.size(), [&](size_t index) {
    const Thread& thread = *waiters[index];
    return fmt::format("\"{}\" waits at {} on <{:#x}> (a {}), which a queued task {}",
                       labelOf(thread), placeOf(threads, thread, diagnostics), thread.waitObject,
                       reader.at(thread.waitObject).klass->name,
                       blockers.at(thread.waitObject) ? "would complete" : "refers to");
  });
  return hang;
}

void addStarvedPools(const ThreadSet& threads, std::vector<Hang>& hangs, Diagnostics& diagnostics) {
  const ObjectReader reader(threads.jvm());
  std::map<Address, std::vector<const Thread*>> waitersByPool;
  for (const Thread& thread : threads.all()) {
    if (thread.waitKind != WaitKind::parked || thread.waitObject == 0) continue;
    diagnostics.attempt(fmt::format("the pool of \"{}\"", thread.name), [&] {
      if (!isTaskBlocker(*reader.at(thread.waitObject).klass)) return;
      if (const Address pool = poolOf(threads.jvm(), thread, diagnostics))
        waitersByPool[pool].push_back(&thread);
    });
  }
  for (const auto& each : waitersByPool)
    diagnostics.attempt("the thread pool at " + hex(each.first), [&] {
      if (auto hang = starvationOf(threads, reader.at(each.first), each.second, diagnostics))
        hangs.push_back(std::move(*hang));
    });
}

/// The virtual threads on the carriers, if there is one on each that waits and cannot leave.
std::vector<const Thread*> pinnedOnEveryCarrier(const ThreadSet& threads,
                                                Diagnostics& diagnostics) {
  std::vector<const Thread*> pinned;
  uint64_t parallelism = 0;
  for (const Thread& carrier : threads.all()) {
    if (carrier.isVirtual || carrier.object == 0 ||
        classNameAt(threads.jvm(), carrier.object, diagnostics) != kCarrierThreadClass)
      continue;
    const Thread* mounted = threads.runningOn(carrier.nativeId);
    if (mounted == nullptr || !mounted->isVirtual ||
        (mounted->waitKind == WaitKind::none && mounted->awaitedClass.empty()))
      return {};
    pinned.push_back(mounted);
    parallelism = parallelismOf(ObjectReader(threads.jvm()), carrier.object);
  }
  if (pinned.size() < parallelism) pinned.clear();
  return pinned;
}

void addPinnedCarriers(const ThreadSet& threads, const std::vector<Wait>& waits,
                       std::vector<Hang>& hangs, Diagnostics& diagnostics) {
  const auto isReady = [](const Thread& thread) {
    return thread.isVirtual && thread.carrier == 0 && thread.state == ThreadState::runnable;
  };
  const auto ready = static_cast<uint64_t>(std::ranges::count_if(threads.all(), isReady));
  // One that sleeps may need a carrier even to be woken.
  const auto needsCarrier = [](const Thread* thread) {
    return thread->isVirtual && thread->carrier == 0;
  };
  if (ready == 0 && std::ranges::none_of(waits, [&](const Wait& wait) {
        return wait.thread->carrier != 0 && std::ranges::any_of(wait.holders, needsCarrier);
      }))
    return;
  Hang hang{.kind = Hang::Kind::pinnedCarriers,
            .threads = pinnedOnEveryCarrier(threads, diagnostics),
            .advice =
                "Do not block under a native frame, in a static initializer or, before "
                "Java 24, in synchronized code."};
  if (hang.threads.empty()) return;
  hang.summary =
      fmt::format("Pinned virtual threads hold all of {}, so {} cannot run",
                  countOf(hang.threads.size(), "carrier"),
                  ready == 0 ? "the one that they wait for" : countOf(ready, "ready one"));
  const auto waitOf = [&](const Thread* thread) {
    const auto wait = std::ranges::find(waits, thread, &Wait::thread);
    return wait == waits.end() || wait->holders.empty() ? nullptr : &*wait;
  };
  // Each waits for one that needs a carrier, or for another of them.
  hang.proved = std::ranges::all_of(hang.threads, [&](const Thread* thread) {
    const Wait* wait = waitOf(thread);
    return wait != nullptr && thread->state != ThreadState::timedWaiting &&
           std::ranges::any_of(wait->holders,
                               [](const Thread* holder) { return holder->isVirtual; });
  });
  addEvidence(hang, hang.threads.size(), [&](size_t index) {
    const Thread& thread = *hang.threads[index];
    const Wait* wait = waitOf(&thread);
    if (wait == nullptr)
      return fmt::format("\"{}\" waits at {}", labelOf(thread),
                         placeOf(threads, thread, diagnostics));
    return describeWait(threads, *wait, wait->holders.front(), diagnostics) +
           (needsCarrier(wait->holders.front()) ? ", which needs a carrier" : "");
  });
  hangs.push_back(std::move(hang));
}

}  // namespace

std::vector<Hang> findSchedulerHangs(const ThreadSet& threads, const std::vector<Wait>& waits,
                                     Diagnostics& diagnostics) {
  std::vector<Hang> hangs;
  addStarvedPools(threads, hangs, diagnostics);
  diagnostics.attempt("the carriers of virtual threads",
                      [&] { addPinnedCarriers(threads, waits, hangs, diagnostics); });
  return hangs;
}

}  // namespace jddr
