#pragma once

#include "hotspot/gc/g1/region_types.h"

namespace jddr::hotspot {

/// The result of G1's last marking. Dead objects in old regions may be of classes that were
/// unloaded, so only the marks tell how to step over them.
///
/// vmStructs exports none of this. The bitmap is the structure that holds the heap's exact start,
/// size and number of bits, inside one that the heap points to and that points back. A limit is a
/// field that points into its own region in every region. Chance makes no such match; without one
/// there are no marks, and the walk reports what it cannot parse.
class G1Marking {
 public:
  /// A region's limit of marking is looked for from `firstOffset` on.
  G1Marking(const Context& context, std::span<const G1Region> regions, uint64_t firstOffset);

  /// Nothing if all of the region can be parsed.
  std::optional<MarkBitmap> marksOf(const G1Region& region) const;

 private:
  struct Bitmap {
    Address structure = 0;
    Address bits = 0;
  };

  std::vector<Bitmap> bitmapsIn(Address structure) const;
  /// Sets `bits_`, and says whether this VM keeps two bitmaps.
  bool findBitmap();
  std::vector<uint64_t> findLimits(std::span<const G1Region> regions, uint64_t firstOffset) const;

  const Context& context_;
  AddressRange heap_;
  unsigned shift_;
  Address bits_ = 0;
  std::optional<uint64_t> limitOffset_;
};

}  // namespace jddr::hotspot
