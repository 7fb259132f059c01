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

Address SavedMemory::nextStart(Address address) const { return nextStartIn(runs_, address); }

std::optional<uint64_t> SavedMemory::word(Address address) const {
  const Bytes bytes = bytesFrom(address);
  if (bytes.size() < target_.pointerSize) return std::nullopt;
  return loadUnsigned(bytes.data(), target_.pointerSize, target_.byteOrder);
}

}  // namespace jddr
