#pragma once

#include <optional>
#include <vector>

#include "dump/dump.h"

namespace jddr {

/// Addresses whose bytes lie side by side on this machine.
struct MemoryRun {
  AddressRange range;
  const uint8_t* data = nullptr;

  Bytes from(Address address) const {
    return {data + (address - range.start), range.end - address};
  }
};

/// The bytes that the dump itself holds. Lookups need no lock: it changes only while it is opened.
class SavedMemory {
 public:
  explicit SavedMemory(const Dump& dump);

  /// Empty if the dump has no byte at `address`.
  Bytes bytesFrom(Address address) const {
    const MemoryRun* run = findByAddress(runs_, address);
    return run != nullptr ? run->from(address) : Bytes();
  }
  /// The first saved address above `address`, or the top of memory.
  Address nextStart(Address address) const;
  std::optional<uint64_t> word(Address address) const;
  /// Puts `data` in place of whatever `range` had. With none, it leaves a gap.
  void replace(AddressRange range, const uint8_t* data);

 private:
  Target target_;
  std::vector<MemoryRun> runs_;
};

/// The start of the first of `elements`, sorted by `range`, that begins above `address`.
template <class Elements>
Address nextStartIn(const Elements& elements, Address address) {
  const auto after = std::ranges::partition_point(
      elements, [&](const auto& each) { return each.range.start <= address; });
  return after == elements.end() ? UINT64_MAX : after->range.start;
}

}  // namespace jddr
