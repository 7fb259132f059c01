#pragma once

#include <bit>

#include "base/address.h"

namespace jddr::hotspot {

/// A view of bits that say where objects start.
struct MarkBitmap {
  AddressRange covered;
  Bytes bits;          ///< Whole words, enough for `covered`.
  unsigned shift = 0;  ///< A bit stands for 2^shift bytes.
  /// Big-endian words hold their bytes backwards: this is then the word size less one.
  unsigned byteSwizzle = 0;

  bool isMarked(Address address) const {
    const uint64_t bit = (address - covered.start) >> shift;
    return (bits[(bit / 8) ^ byteSwizzle] >> (bit % 8) & 1) != 0;
  }

  /// The first marked address from `address`, or else `limit`.
  Address nextMarked(Address address, Address limit) const {
    const uint64_t end = (limit - covered.start) >> shift;
    for (uint64_t bit = (address - covered.start) >> shift; bit < end; bit = (bit | 7) + 1) {
      const unsigned rest = bits[(bit / 8) ^ byteSwizzle] >> (bit % 8);
      if (rest == 0) continue;
      bit += static_cast<unsigned>(std::countr_zero(rest));
      return std::min(limit, covered.start + (bit << shift));
    }
    return limit;
  }
};

}  // namespace jddr::hotspot
