#include "memory/saved_memory.h"

namespace jddr {

SavedMemory::SavedMemory(const Dump& dump) : target_(dump.target) {
  for (const Segment& segment : dump.segments) {
    if (segment.saved.empty()) continue;
    const AddressRange range{segment.range.start, segment.range.start + segment.saved.size()};
    if (!runs_.empty() && runs_.back().range.end == range.start &&
        runs_.back().data + runs_.back().range.size() == segment.saved.data())
      runs_.back().range.end = range.end;
    else
      runs_.push_back({range, segment.saved.data()});
  }
}

void SavedMemory::replace(AddressRange range, const uint8_t* data) {
  std::vector<MemoryRun> runs;
  for (const MemoryRun& run : runs_) {
    const AddressRange before = run.range.intersection({0, range.start});
    const AddressRange after = run.range.intersection({range.end, UINT64_MAX});
    if (!before.empty()) runs.push_back({before, run.data});
    if (!after.empty()) runs.push_back({after, run.from(after.start).data()});
  }
  if (data != nullptr && !range.empty())
    runs.insert(std::ranges::upper_bound(runs, range, {}, &MemoryRun::range), {range, data});
  runs_ = std::move(runs);
}

Address SavedMemory::nextStart(Address address) const { return nextStartIn(runs_, address); }

std::optional<uint64_t> SavedMemory::word(Address address) const {
  const Bytes bytes = bytesFrom(address);
  if (bytes.size() < target_.pointerSize) return std::nullopt;
  return loadUnsigned(bytes.data(), target_.pointerSize, target_.byteOrder);
}

}  // namespace jddr
