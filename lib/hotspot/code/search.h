#pragma once

#include <cstdint>

namespace jddr::hotspot::execution {

/// Searches a sorted table in the dump: the first index whose key is `wanted` or more, or `count`.
template <class KeyAt>
uint64_t firstAtLeast(uint64_t count, int64_t wanted, const KeyAt& keyAt) {
  uint64_t low = 0;
  while (low < count) {
    const uint64_t middle = low + (count - low) / 2;
    if (keyAt(middle) < wanted) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low;
}

}  // namespace jddr::hotspot::execution
