#pragma once

#include <bit>

#include "jvm/jvm.h"

namespace jddr::openj9::gc {

enum class ArrayLayout : uint8_t {
  contiguous,
  offHeap,        ///< A contiguous header whose data lies outside the heap.
  discontiguous,  ///< A spine that points to leaves. An empty array is one with no leaves.
  hybrid,         ///< The same, with the last leaf inside the spine.
};

/// How much room an object takes.
struct Extent {
  ArrayLayout layout = ArrayLayout::contiguous;
  uint64_t bytes = 0;       ///< Before the hash slot and the alignment.
  uint64_t hashOffset = 0;  ///< Where it keeps its identity hash once it has moved.
  uint64_t externalBytes = 0;
};

/// The numbers by which this VM lays out objects, read once for the heap walk.
struct ObjectFormat {
  /// No header is longer.
  static constexpr size_t kMaxHeaderBytes = 24;

  std::endian byteOrder = std::endian::little;
  unsigned wordBytes = 8;
  unsigned slotBytes = 8;  ///< Of a reference, and of an instance's header.
  unsigned alignment = 8;
  unsigned minimumBytes = 16;

  // The low bits of the class slot.
  uint64_t flagMask = 0;
  uint64_t holeBit = 0;
  uint64_t singleSlotHoleBits = 0;
  uint64_t forwardedBit = 0;
  uint64_t movedBit = 0;
  uint64_t hashedBit = 0;
  uint64_t ageMask = 0;

  unsigned contiguousHeaderBytes = 0;
  unsigned discontiguousHeaderBytes = 0;
  bool offHeap = false;  ///< If so, the last word of an array's header points to its data.
  bool allowsHybrids = true;
  bool hasSpareLeafSlot = false;
  uint64_t leafBytes = 0;
  uint64_t maxSpineBytes = UINT64_MAX;
  uint64_t maxContiguousDataBytes = UINT64_MAX;

  uint64_t adjust(uint64_t bytes) const {
    return std::max<uint64_t>(alignUp(bytes, alignment), minimumBytes);
  }
  /// The distance to the next object.
  uint64_t heapBytes(const Extent& extent, bool moved) const {
    return adjust(extent.bytes + (moved && extent.hashOffset == extent.bytes ? wordBytes : 0));
  }

  uint64_t classSlot(const uint8_t* header) const {
    return loadUnsigned(header, slotBytes, byteOrder);
  }
  /// The address in the first word of a hole or of a forwarded object.
  Address link(const uint8_t* header) const;

  /// Nothing if the VM would not have given an array of that size that kind of header.
  std::optional<Extent> arrayExtent(uint64_t length, unsigned elementBytes,
                                    bool contiguousHeader) const;
};

ObjectFormat readObjectFormat(const Jvm& jvm);

}  // namespace jddr::openj9::gc
