#pragma once

#include <span>
#include <vector>

#include "hotspot/gc/spaces.h"
#include "jvm/jvm.h"

namespace jddr::hotspot {

class Tracer;

/// The objects that can be reached from the roots and the classes, through references of any
/// strength. This is how the VM itself lists a heap that it cannot parse.
class ReachedObjects {
 public:
  /// The used part of a space.
  struct Area {
    AddressRange range;
    Bytes bytes;  ///< As far as the dump has them without a gap.
    uint8_t* bits = nullptr;
    uint8_t* deferredBits = nullptr;  ///< To be read, unless marked. Only while tracing.
  };

  ReachedObjects(const Jvm& jvm, std::span<const Space> spaces, Work& work, Diagnostics& damage);

  /// The marks for `spaces[index]`.
  MarkBitmap marksOf(size_t index) const;
  bool contains(Address object) const;

  const Area* areaAt(Address address) const {
    const uint64_t granule = (address - start_) >> granuleShift_;
    if (granule >= firstAreas_.size()) return nullptr;
    const Area* area = firstAreas_[granule];
    while (address >= area->range.end) ++area;
    return address >= area->range.start ? area : nullptr;
  }

 private:
  void indexAreas();
  void trace(const Jvm& jvm, Work& work, Diagnostics& damage) const;
  void traceFrom(std::span<const Address> roots, std::vector<Tracer>& tracers, Work& work) const;

  unsigned alignmentShift_;
  std::vector<Area> areas_;  ///< The last is empty and above every address.
  std::vector<uint8_t> bits_;
  // For each granule from `start_`, the first area that does not end before it.
  Address start_ = 0;
  unsigned granuleShift_ = 0;
  std::vector<const Area*> firstAreas_;
};

/// Every reference into the heap from outside it, whether or not it keeps its object alive.
struct TraceRoots {
  std::vector<Address> exact;
  std::vector<Address> guessed;  ///< From frames; one may be stale, or be no reference at all.
};

TraceRoots readTraceRoots(const Jvm& jvm, Diagnostics& damage);
/// As far as they can be read. It throws nothing.
std::vector<Root> readStrongRoots(const Jvm& jvm, Diagnostics& damage);

}  // namespace jddr::hotspot
