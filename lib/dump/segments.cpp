#include "dump/mapped_file.h"
#include "dump/read_dump.h"

namespace jddr {

Segment segmentInFile(Bytes file, uint64_t fileOffset, uint64_t savedBytes, Address start,
                      uint64_t memoryBytes) {
  memoryBytes = std::min(memoryBytes, UINT64_MAX - start);
  savedBytes = std::min(savedBytes, memoryBytes);
  const Bytes saved = clampedSlice(file, fileOffset, savedBytes);
  return {
      .range = {start, start + memoryBytes}, .saved = saved, .cutBytes = savedBytes - saved.size()};
}

bool makeSegmentsDisjoint(std::vector<Segment>& segments) {
  std::ranges::stable_sort(segments, {}, [](const Segment& each) { return each.range.start; });
  bool overlapped = false;
  Address covered = 0;
  for (Segment& segment : segments) {
    if (segment.range.start < covered && !segment.range.empty()) {
      overlapped = true;
      const uint64_t dropped = std::min(covered, segment.range.end) - segment.range.start;
      const uint64_t fromSaved = std::min<uint64_t>(dropped, segment.saved.size());
      segment.range.start += dropped;
      segment.saved = segment.saved.subspan(fromSaved);
      segment.cutBytes -= std::min(segment.cutBytes, dropped - fromSaved);
    }
    if (!segment.range.empty()) covered = segment.range.end;
  }
  std::erase_if(segments, [](const Segment& each) { return each.range.empty(); });
  return overlapped;
}

}  // namespace jddr
