#pragma once

#include <span>
#include <vector>

#include "hotspot/gc/spaces.h"
#include "jvm/jvm.h"

namespace jddr::hotspot {

/// The objects that can be reached from the roots and the classes, through references of any
/// strength. This is how the VM itself lists a heap that it cannot parse.
class ReachedObjects {
 public:
  ReachedObjects(const Jvm& jvm, std::span<const Space> spaces, Diagnostics& damage);

  /// The marks for the used part of `spaces[index]`.
  MarkBitmap marksOf(size_t index) const;
  bool contains(Address object) const;

 private:
  class Worker;

  struct Area {
    AddressRange range;
    Bytes bytes;  ///< As far as the dump has them without a gap.
    size_t firstByte = 0;
  };

  unsigned shift_;
  std::vector<Area> areas_;
  std::vector<uint8_t> bits_;
};

}  // namespace jddr::hotspot
