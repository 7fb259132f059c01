#pragma once

#include <bit>
#include <vector>

#include "jvm/heap.h"

namespace jddr {

/// A flat hash table from an object's class word to what the kernel needs to size the object.
/// `Shape` should be small, so that thousands of classes stay in the cache. No key is 0.
template <class Shape>
class ShapeTable {
 public:
  explicit ShapeTable(size_t classCount)
      : slots_(std::bit_ceil(classCount * 4 + 2)),
        shift_(static_cast<unsigned>(std::countl_zero(slots_.size() - 1))) {}

  /// At most `classCount` times.
  void insert(uint64_t key, const Shape& shape) {
    size_t index = firstIndex(key);
    while (slots_[index].key != 0) index = (index + 1) & (slots_.size() - 1);
    slots_[index] = {key, shape};
  }

  const Shape* find(uint64_t key) const {
    for (size_t index = firstIndex(key);; index = (index + 1) & (slots_.size() - 1)) {
      const Slot& slot = slots_[index];
      if (slot.key == 0) [[unlikely]]
        return nullptr;
      if (slot.key == key) [[likely]]
        return &slot.shape;
    }
  }

 private:
  struct Slot {
    uint64_t key = 0;
    Shape shape{};
  };

  size_t firstIndex(uint64_t key) const { return key * 0x9E3779B97F4A7C15U >> shift_; }

  std::vector<Slot> slots_;
  unsigned shift_;
};

/// What a VM's decoder found at one address.
struct Step {
  enum class Kind : uint8_t { stuck, object, free };

  Kind kind = Kind::stuck;
  uint32_t classIndex = 0;
  uint32_t length = 0;
  uint64_t heapBytes = 0;      ///< The distance to the next step.
  uint64_t externalBytes = 0;  ///< The object's leaves or off-heap data.
};

/// The loop of every kernel. `decode(address, bytes, available)` returns the Step at `address`,
/// and reads at most `available` bytes from `bytes`.
template <class Decode>
inline void runScan(Scan& scan, const Decode& decode) {
  // Each header's address depends on the last one's contents, so the CPU cannot look ahead.
  constexpr size_t kPrefetchBytes = 2048;
  const Address first = scan.next;
  const Address spanEnd = scan.span->range.end;
  const Address stop = std::min(scan.until, first + scan.bytes.size());
  const Bytes bytes = scan.bytes;
  HeapObject* out = scan.objects.data();
  HeapObject* const full = out + scan.objects.size();
  Address address = first;
  uint64_t freeBytes = 0;
  scan.stuck = false;
  while (address < stop && out != full) {
    const uint8_t* const header = bytes.data() + (address - first);
    __builtin_prefetch(header + kPrefetchBytes);
    const Step step = decode(address, header, bytes.size() - (address - first));
    if (step.kind == Step::Kind::stuck || step.heapBytes - 1 >= spanEnd - address) [[unlikely]] {
      scan.stuck = true;
      break;
    }
    if (step.kind == Step::Kind::object) [[likely]] {
      *out++ = {address, step.heapBytes + step.externalBytes, step.classIndex, step.length};
    } else {
      freeBytes += step.heapBytes;
    }
    address += step.heapBytes;
  }
  scan.next = address;
  scan.count = static_cast<size_t>(out - scan.objects.data());
  scan.freeBytes = freeBytes;
}

}  // namespace jddr
