#pragma once

#include <array>

#include "jvm/heap_walk.h"

namespace jddr {

/// Drives the VM's kernel over stretches of spans, and gets it past damage and missing memory.
class SpanWalker {
 public:
  SpanWalker(const AddressSpace& memory, const Heap& heap, unsigned alignment)
      : memory_(memory), heap_(heap), alignment_(alignment) {}

  /// What walking a stretch came to.
  struct Result {
    Address next = 0;  ///< Where the following stretch starts: at or past `stretch.end`.
    RegionUsage usage;
    std::vector<SkippedBytes> skipped;
  };

  /// Hands `sink` the objects that start in `stretch`, which itself starts at an object or a hole.
  Result walk(const Span& span, AddressRange stretch, ObjectSink& sink) const;
  /// The first address in `window` from which several objects follow one another.
  std::optional<Address> findPlausibleStart(const Span& span, AddressRange window) const;

 private:
  Scan scan(const Span& span, AddressRange stretch, std::span<HeapObject> objects) const;
  bool isPlausibleStart(const Span& span, Address address) const;
  bool isStuckAt(const Span& span, Address address) const;
  /// Where the next object really starts, if the array's length is what led the walk astray.
  std::optional<Address> findStartInside(const Span& span, const HeapObject& array,
                                         Address claimedEnd) const;

  const AddressSpace& memory_;
  const Heap& heap_;
  unsigned alignment_;
};

}  // namespace jddr
