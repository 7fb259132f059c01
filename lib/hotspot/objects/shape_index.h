#pragma once

#include <vector>

#include "jvm/scan_kernel.h"

namespace jddr::hotspot {

/// What it takes to size the objects of one class, in one word.
struct Shape {
  enum class Kind : uint32_t { instance, array, mirror, stackChunk, filler, fillerArray };
  static constexpr uint32_t kMaxValue = (1 << 24) - 1;

  uint32_t bytes : 24 = 0;  ///< An instance's size, or the offset of an array's elements. Never 0.
  uint32_t lowKeyBits : 8 = 0;  ///< Set by ShapeIndex.
  uint32_t classIndex : 24 = 0;
  Kind kind : 4 = Kind::instance;
  uint32_t elementShift : 4 = 0;
};

/// Finds the shape for a class word. Each step of a walk waits for this, so where the classes lie
/// close together, as in the compressed class space, the word indexes an array directly.
class ShapeIndex {
 public:
  struct Entry {
    uint64_t classWord = 0;
    Shape shape;
  };

  explicit ShapeIndex(std::vector<Entry> entries = {});

  const Shape* find(uint64_t classWord) const {
    const uint64_t index = (classWord >> shift_) - firstIndex_;
    if (index >= directCount_) [[unlikely]]
      return scattered_.find(classWord);
    const Shape& shape = direct_[index];
    const bool matches = shape.lowKeyBits == static_cast<uint8_t>(classWord) && shape.bytes != 0;
    return matches ? &shape : nullptr;
  }

 private:
  unsigned shift_ = 0;
  uint64_t firstIndex_ = 0;
  uint64_t directCount_ = 0;
  std::vector<Shape> direct_;
  ShapeTable<Shape> scattered_{0};
};

}  // namespace jddr::hotspot
