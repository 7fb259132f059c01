#include "openj9/gc/dark_matter.h"

#include "openj9/gc/collector.h"

namespace jddr::openj9::gc {

DarkMatter::DarkMatter(const Jvm& jvm, const std::vector<VmRegion>& regions)
    : parser_(J9ObjectModel::of(jvm).parser()),
      regions_(regions),
      mapInFlux_(isCollecting(jvm) || isMarkingConcurrently(jvm)) {
  // Metronome turns every dead object into a hole, compaction leaves none, and nogc has none.
  const Policy policy = policyOf(jvm);
  if (policy == Policy::nogc || (!mapInFlux_ && (policy == Policy::metronome || hasCompacted(jvm))))
    return;
  map_.emplace(jvm);
  // The sweep looks for whole words without a mark, so it misses up to a word's worth at each end.
  maxGapBytes_ = extensionsOf(jvm).tlhMinimumSize().as<uint32_t>() + 2 * map_->bytesPerWord();
}

bool DarkMatter::mayInclude(Address object) const {
  const VmRegion* region = findByAddress(regions_, object);
  if (!map_ || region == nullptr) return false;
  try {
    const MarkBits marks = map_->slice(region->range);
    return !marks.isMarked(object) && (mapInFlux_ || isInSmallGap(marks, region->range, object));
  } catch (const CorruptData&) {
    return false;
  }
}

// An object that is newer than the marking is unmarked too, but lies in what was a free entry.
bool DarkMatter::isInSmallGap(const MarkBits& marks, AddressRange region, Address object) const {
  const Address limit = std::min(region.end, object + maxGapBytes_);
  const Address gapEnd = marks.first({object, limit}).value_or(limit);
  if (gapEnd - object == maxGapBytes_) return false;
  const auto previous = marks.last({region.start, object});
  const Address gapStart = previous ? *previous + parser_.parse(*previous).heapBytes : region.start;
  return gapEnd < gapStart + maxGapBytes_;
}

}  // namespace jddr::openj9::gc
