#include "hotspot/gc/tracing/reached_objects.h"

#include <fmt/format.h>

#include <atomic>
#include <utility>

#include "base/parallel.h"
#include "base/text.h"
#include "hotspot/gc/tracing/tracer.h"

namespace jddr::hotspot {
namespace {

/// Runs the tracers in rounds. Whenever one has run dry, the pending slots are dealt out afresh.
void drainTracers(std::vector<Tracer>& tracers, Progress& progress) {
  for (std::vector<Tracer::SlotRun> runs;; runs.clear()) {
    if (std::ranges::any_of(tracers, [](const Tracer& each) { return each.pending.empty(); })) {
      for (Tracer& tracer : tracers) {
        runs.insert(runs.end(), tracer.pending.begin(), tracer.pending.end());
        tracer.pending.clear();
      }
      if (runs.empty()) return;
      for (size_t index = 0; index < runs.size(); ++index)
        tracers[index % tracers.size()].pending.push_back(runs[index]);
    }
    parallelFor(static_cast<unsigned>(tracers.size()), tracers.size(),
                [&](size_t index) { progress.advance(tracers[index].runRound()); });
  }
}

}  // namespace

ReachedObjects::ReachedObjects(const Jvm& jvm, std::span<const Space> spaces, Work& work,
                               Diagnostics& damage)
    : alignmentShift_(static_cast<unsigned>(std::countr_zero(jvm.objects().layout().alignment))) {
  const auto bitmapBytes = [&](const Space& space) {
    return (space.used.size() >> alignmentShift_) / 8 + 1;
  };
  uint64_t usedBytes = 0;
  uint64_t total = 0;
  for (const Space& space : spaces) total += bitmapBytes(space);
  bits_.resize(total);
  std::vector<uint8_t> deferred(total);
  uint8_t* next = bits_.data();
  for (const Space& space : spaces) {
    areas_.push_back({space.used, jvm.memory().bytesFrom(space.used.start), next,
                      deferred.data() + (next - bits_.data())});
    next += bitmapBytes(space);
    usedBytes += space.used.size();
  }
  indexAreas();
  work.progress.begin("Following references", usedBytes);
  trace(jvm, work, damage);
}

void ReachedObjects::indexAreas() {
  constexpr uint64_t kMaxGranules = 1 << 16;
  constexpr unsigned kLeastGranuleShift = 18;
  const AddressRange all = areas_.empty()
                               ? AddressRange{}
                               : AddressRange{areas_[0].range.start, areas_.back().range.end};
  areas_.push_back({{UINT64_MAX, UINT64_MAX}, {}});
  start_ = all.start;
  granuleShift_ = std::max(kLeastGranuleShift,
                           static_cast<unsigned>(std::bit_width(all.size() / kMaxGranules)));
  // The last granule of the address space is left out, so that the empty area ends every search.
  const Address end = std::min(all.end, UINT64_MAX - (uint64_t{2} << granuleShift_));
  const Area* area = areas_.data();
  for (Address granule = all.start; granule < end; granule += uint64_t{1} << granuleShift_) {
    while (granule >= area->range.end) ++area;
    firstAreas_.push_back(area);
  }
}

// Following each reference at once jumps all over a large graph. So while very many objects wait,
// they are only noted, and are read later in a sweep through the heap in address order.
void ReachedObjects::traceFrom(std::span<const Address> roots, std::vector<Tracer>& tracers,
                               Work& work) const {
  constexpr uint64_t kSweepBytes = 2 << 20;
  std::vector<std::pair<const Area*, uint64_t>> parts;
  for (const Area& area : areas_)
    for (uint64_t offset = 0; offset < area.range.size(); offset += kSweepBytes)
      parts.emplace_back(&area, offset);
  tracers[0].addRoots(roots);
  while (true) {
    drainTracers(tracers, work.progress);
    uint64_t deferred = 0;
    for (Tracer& tracer : tracers) deferred += std::exchange(tracer.deferredObjects, 0);
    for (Tracer& tracer : tracers) {
      tracer.defers = deferred >= tracer.veryMany;
      tracer.arraySlots = 0;
    }
    if (deferred == 0) return;
    std::atomic<size_t> next = 0;
    parallelFor(work.jobs, tracers.size(), [&](size_t index) {
      for (size_t part = next++; part < parts.size(); part = next++) {
        const auto& [area, offset] = parts[part];
        work.progress.advance(tracers[index].sweep(*area, {offset, offset + kSweepBytes}));
      }
    });
  }
}

void ReachedObjects::trace(const Jvm& jvm, Work& work, Diagnostics& damage) const {
  // A sweep reads all the deferred bits, so it must have enough objects to pay for that.
  const uint64_t veryMany = std::max<uint64_t>(1024, bits_.size() / 256);
  const TraceRoots roots = readTraceRoots(jvm, damage);
  std::vector<Tracer> tracers(std::max(work.jobs, 1U), Tracer(jvm, *this, veryMany));
  traceFrom(roots.exact, tracers, work);

  uint64_t badTargets = 0;
  Address first = UINT64_MAX;
  for (const Tracer& tracer : tracers) {
    badTargets += tracer.badTargets;
    first = std::min(first, tracer.firstBadTarget);
  }
  if (badTargets != 0) {
    damage.add(first, fmt::format("this heap is listed by following references, and {} cannot be "
                                  "followed, so objects may be missing; the first leads to {}",
                                  countOf(badTargets, "reference"), hex(first)));
  }
  // What only a guess leads to may be stale or unfinished, so its bad references are no damage.
  traceFrom(roots.guessed, tracers, work);
  for (const Tracer& tracer : tracers) tracer.unmarkNonObjects();
}

MarkBitmap ReachedObjects::marksOf(size_t index) const {
  const Area& area = areas_[index];
  return {area.range, {area.bits, bits_.data() + bits_.size()}, alignmentShift_};
}

bool ReachedObjects::contains(Address object) const {
  const Area* area = areaAt(object);
  return area != nullptr && marksOf(static_cast<size_t>(area - areas_.data())).isMarked(object);
}

}  // namespace jddr::hotspot
