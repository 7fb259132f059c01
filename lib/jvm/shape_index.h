#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

namespace jddr {

/// The most that a shape's `bytes` and `classIndex` can hold.
constexpr uint32_t kMaxShapeValue = (1 << 24) - 1;

/// A flat hash table from class words, none of which is 0, to shapes.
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

/// Finds what the kernel needs to size an object, by the object's class word. Each step of a walk
/// waits for this, so where the classes lie close together the word indexes an array directly.
/// A `Shape` is one word. Its `bytes` is never 0, and its `lowKeyBits` is for this class to set.
template <class Shape>
class ShapeIndex {
 public:
  struct Entry {
    uint64_t classWord = 0;
    Shape shape;
  };

  explicit ShapeIndex(std::vector<Entry> entries = {}) {
    if (entries.empty()) return;
    std::ranges::sort(entries, {}, &Entry::classWord);
    // As many low bits are dropped as leave every class a place of its own.
    for (size_t i = 1; i < entries.size(); ++i) {
      const uint64_t differing = entries[i].classWord ^ entries[i - 1].classWord;
      shift_ = std::min(shift_, static_cast<unsigned>(std::bit_width(differing | 1)) - 1);
    }
    firstIndex_ = entries.front().classWord >> shift_;
    const auto far = std::partition_point(entries.begin(), entries.end(), [&](const Entry& entry) {
      return indexOf(entry.classWord) < kMaxDirectShapes;
    });
    direct_.resize(indexOf(std::prev(far)->classWord) + 1);
    for (auto entry = entries.begin(); entry != far; ++entry) {
      entry->shape.lowKeyBits = static_cast<uint8_t>(entry->classWord);
      direct_[indexOf(entry->classWord)] = entry->shape;
    }
    scattered_ = ShapeTable<Shape>(static_cast<size_t>(entries.end() - far));
    for (auto entry = far; entry != entries.end(); ++entry)
      scattered_.insert(entry->classWord, entry->shape);
  }

  /// All that a search reads. A kernel keeps a copy, which its own stores cannot alias.
  struct Finder {
    [[gnu::always_inline]] const Shape* operator()(uint64_t classWord) const {
      const uint64_t index = (classWord >> shift) - firstIndex;
      if (index >= direct.size()) [[unlikely]]
        return scattered.find(classWord);
      const Shape& shape = direct[index];
      const bool matches = shape.lowKeyBits == static_cast<uint8_t>(classWord) && shape.bytes != 0;
      return matches ? &shape : nullptr;
    }

    unsigned shift;
    uint64_t firstIndex;
    std::span<const Shape> direct;
    const ShapeTable<Shape>& scattered;
  };

  Finder finder() const { return {shift_, firstIndex_, direct_, scattered_}; }
  [[gnu::always_inline]] const Shape* find(uint64_t classWord) const { return finder()(classWord); }

 private:
  static constexpr uint64_t kMaxDirectShapes = 1 << 20;
  static constexpr unsigned kCheckedBits = 8;

  uint64_t indexOf(uint64_t classWord) const { return (classWord >> shift_) - firstIndex_; }

  unsigned shift_ = kCheckedBits;
  uint64_t firstIndex_ = 0;
  std::vector<Shape> direct_;
  ShapeTable<Shape> scattered_{0};
};

}  // namespace jddr
