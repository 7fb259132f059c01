#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <span>

namespace jddr {

/// An address in the dumped process. Never a host pointer.
using Address = uint64_t;

using Bytes = std::span<const uint8_t>;

/// The half-open range [start, end).
struct AddressRange {
  Address start = 0;
  Address end = 0;

  uint64_t size() const { return end - start; }
  bool empty() const { return end <= start; }
  bool contains(Address address) const { return address >= start && address < end; }
  bool contains(AddressRange other) const { return other.start >= start && other.end <= end; }

  AddressRange intersection(AddressRange other) const {
    const Address first = std::max(start, other.start);
    return {first, std::max(first, std::min(end, other.end))};
  }

  auto operator<=>(const AddressRange&) const = default;
};

/// `alignment` is a power of two.
constexpr uint64_t alignUp(uint64_t value, uint64_t alignment) {
  return (value + alignment - 1) & ~(alignment - 1);
}

constexpr uint64_t alignDown(uint64_t value, uint64_t alignment) {
  return value & ~(alignment - 1);
}

/// Searches elements that have a `range`, sorted and disjoint, for the one that holds `address`.
template <class Elements>
const typename Elements::value_type* findByAddress(const Elements& elements, Address address) {
  const auto after = std::partition_point(elements.begin(), elements.end(), [&](const auto& each) {
    return each.range.start <= address;
  });
  if (after == elements.begin() || !std::prev(after)->range.contains(address)) return nullptr;
  return &*std::prev(after);
}

}  // namespace jddr
