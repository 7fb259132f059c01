#pragma once

#include <array>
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
    // Only a guess, so it does no harm that dumps share it: most reads are near a recent one.
    thread_local std::array<uint32_t, 64> recentRuns{};
    uint32_t& recent = recentRuns[(address >> 20) % recentRuns.size()];
    if (recent >= runs_.size() || !runs_[recent].range.contains(address)) {
      const MemoryRun* run = findByAddress(runs_, address);
      if (run == nullptr) return {};
      recent = static_cast<uint32_t>(run - runs_.data());
    }
    return runs_[recent].from(address);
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
