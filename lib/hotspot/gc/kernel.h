#pragma once

#include <vector>

#include "hotspot/gc/mark_bitmap.h"
#include "hotspot/objects/object_model.h"

namespace jddr::hotspot {

/// Span::method.
enum class ScanMethod : uint32_t {
  contiguous,
  marked,      ///< Span::parameter is an index that Kernel::setMarks() was given.
  freeChunks,  ///< The old space of CMS.
};

/// Steps through the objects of a span.
class Kernel {
 public:
  Kernel(const Context& context, const HotSpotObjects& objects, bool hasFreeChunks);

  void setMarks(size_t index, const MarkBitmap& marks);
  /// From now on the int[]s at these sorted addresses are free space.
  void setFillers(uint32_t intArrayIndex, std::vector<Address> fillers);

  void scan(Scan& scan) const;
  /// The size of the CMS free chunk that starts with these bytes, or 0 if none does.
  uint64_t freeChunkBytes(Bytes chunk) const;

 private:
  /// Where CMS tells a free chunk from an object (gc/cms/freeChunk.hpp).
  struct ChunkFormat {
    uint64_t markBit = 0;  ///< With compressed references the mark word says it, and the size.
    unsigned sizeShift = 0;
    uint64_t sizeOffset = 0;
    uint64_t previousOffset = 0;
    uint64_t leastBytes = 0;
  };

  template <ObjectFormat::ClassWord kClassWord, std::endian kOrder>
  void scanAs(Scan& scan) const;
  template <std::endian kOrder>
  void scanInOrder(Scan& scan) const;
  /// Any method, with or without forwarding.
  Step decodeAny(const Span& span, Address address, Bytes bytes) const;
  Step decodeForwarded(Address address, Bytes bytes) const;
  void countPadding(Scan& scan) const;
  bool isFiller(Address address) const;

  const AddressSpace& memory_;
  const Shapes& shapes_;
  const Forwarding& forwarding_;
  ChunkFormat chunks_;
  std::vector<MarkBitmap> marks_;
  uint32_t intArrayIndex_ = UINT32_MAX;
  std::vector<Address> fillers_;
};

/// An int[] with fewer elements is never taken for a filler.
constexpr uint32_t kLeastFillerLength = 64;

/// Before 19 the VM closes an allocation buffer, or a gap, with an int[] like any other. Such a
/// filler was never hashed, locked or copied, and nothing refers to it. This finds the int[]s of
/// kLeastFillerLength or more elements of which all that is true, in address order. A real
/// array that matches is garbage, so no live object is ever taken for one. None is found unless
/// every root can be read; `rootDamage` then says why not.
std::vector<Address> findIntArrayFillers(const Jvm& jvm, const Class& intArray,
                                         std::span<const Region> regions, unsigned jobs,
                                         Diagnostics* rootDamage = nullptr);

}  // namespace jddr::hotspot
