#include "hotspot/objects/shape_index.h"

#include <algorithm>

namespace jddr::hotspot {

ShapeIndex::ShapeIndex(std::vector<Entry> entries) {
  constexpr uint64_t kMaxDirectShapes = 1 << 20;
  constexpr unsigned kCheckedBits = 8;
  if (entries.empty()) return;
  std::ranges::sort(entries, {}, &Entry::classWord);
  // As many low bits are dropped as leave every class a place of its own.
  shift_ = kCheckedBits;
  for (size_t i = 1; i < entries.size(); ++i) {
    const uint64_t differing = entries[i].classWord ^ entries[i - 1].classWord;
    shift_ = std::min(shift_, static_cast<unsigned>(std::bit_width(differing | 1)) - 1);
  }
  firstIndex_ = entries.front().classWord >> shift_;
  const auto indexOf = [&](const Entry& entry) {
    return (entry.classWord >> shift_) - firstIndex_;
  };
  const auto far = std::ranges::partition_point(
      entries, [&](const Entry& entry) { return indexOf(entry) < kMaxDirectShapes; });
  directCount_ = indexOf(*std::prev(far)) + 1;
  direct_.resize(directCount_);
  for (auto entry = entries.begin(); entry != far; ++entry) {
    entry->shape.lowKeyBits = static_cast<uint8_t>(entry->classWord);
    direct_[indexOf(*entry)] = entry->shape;
  }
  scattered_ = ShapeTable<Shape>(static_cast<size_t>(entries.end() - far));
  for (auto entry = far; entry != entries.end(); ++entry)
    scattered_.insert(entry->classWord, entry->shape);
}

}  // namespace jddr::hotspot
