#pragma once

#include <optional>

#include "hotspot/gc/zgc/forwarding_tables.h"

namespace jddr::hotspot {

/// Does what ZGC's load barrier does (zAddress.hpp): takes the colour off a reference and, if the
/// colour is older than the last relocation, finds where the object went.
class ColoredPointers {
 public:
  explicit ColoredPointers(const Context& context);

  Address decode(uint64_t word) const {
    if (!young_) return (word & staleMask_) == 0 ? inGoodView(word) : decodeStale(word);
    const bool isGood = (word & (goodColor_ | staleMask_)) == goodColor_ && word >> 1 > view_;
    return isGood ? word >> goodShift_ : decodeGenerational(word);
  }

  bool isGenerational() const { return young_.has_value(); }
  /// The pointer that a plain address stands for where it has that colour. Any other word is kept.
  uint64_t withColor(uint64_t word, uint16_t color) const;

 private:
  explicit ColoredPointers(const ZHeapView& z);

  Address inGoodView(uint64_t word) const {
    // What has no colour at all is null, or is no reference.
    const uint64_t color = word & ~offsetMask_;
    return color == 0 || color >> kColorBits > offsetMask_ ? word : view_ | (word & offsetMask_);
  }
  Address decodeStale(uint64_t word) const;
  Address decodeGenerational(uint64_t word) const;
  Address relocate(const ZForwardingTable& table, Address address) const;
  /// Which of the four remap states a generational pointer is in; nothing if it is in none.
  std::optional<unsigned> remapState(uint64_t word) const;
  unsigned shiftOf(unsigned state) const;

  /// The older ZGC has this many, just above the offset.
  static constexpr unsigned kColorBits = 4;

  uint64_t offsetMask_;
  uint64_t view_;
  uint64_t staleMask_ = 0;
  uint64_t goodColor_ = 0;
  unsigned goodState_ = 0;
  unsigned goodShift_ = 0;
  bool colorsOverlapAddress_;
  ZForwardingTable old_;
  std::optional<ZForwardingTable> young_;
};

}  // namespace jddr::hotspot
