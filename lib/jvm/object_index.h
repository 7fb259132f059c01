#pragma once

#include <vector>

#include "base/address.h"
#include "base/bits.h"

namespace jddr {

/// An object's place among the heap's objects, in address order.
using ObjectId = uint32_t;
constexpr ObjectId kNoObject = RankedSet::kAbsent;
constexpr uint64_t kMaxObjects = kNoObject - 1;

/// The addresses at which objects start: a bit for each aligned address of each page that has one.
class ObjectIndex {
 public:
  ObjectIndex(const MemoryBudget& budget, unsigned alignment);

  /// In rising order. Returns false, and adds nothing, for an address out of order or misaligned.
  /// Throws Unanswerable past kMaxObjects.
  bool append(Address address) {
    if (address <= last_ || (address & alignmentMask_) != 0) [[unlikely]]
      return false;
    if (pages_.empty() || address >> kPageBits != pages_.back()) [[unlikely]]
      pages_.push_back(address >> kPageBits);
    if (size() == kMaxObjects) [[unlikely]]
      refuseMore();
    starts_.append(positionIn(pages_.size() - 1, address));
    last_ = address;
    return true;
  }
  /// Up to 64 starts: `first` + k * alignment for each bit k.
  struct Word {
    Address first = 0;  ///< A multiple of 64 * alignment.
    uint64_t bits = 0;
  };
  unsigned alignmentBits() const { return alignmentBits_; }
  /// As append() for each. Returns how many it left out, which are the first.
  uint32_t appendWord(Word word);
  /// Call it after the last append() and before the first find().
  void finish();

  /// In place of append() and finish(), for addresses in any order: give the pages that they are
  /// in, sorted, and then the positionOf() each. Throws Unanswerable past kMaxObjects.
  void setPages(std::vector<uint64_t> pages);
  uint64_t positionCount() const { return pages_.size() << kPageBits >> alignmentBits_; }
  void setStarts(const Bitmap& positions);

  static constexpr unsigned kPageBits = 18;
  static constexpr uint64_t kNowhere = UINT64_MAX;

  static auto partsOf(auto& self) {
    return std::tie(self.alignmentBits_, self.alignmentMask_, self.pages_, self.firstPage_,
                    self.directory_, self.starts_);
  }

  uint32_t size() const { return starts_.size(); }

  /// kNoObject if no object starts there.
  ObjectId find(Address address) const { return starts_.rankOf(positionOf(address)); }
  bool contains(Address address) const { return starts_.has(positionOf(address)); }

  void prefetchPosition(Address address) const { starts_.prefetchValue(positionOf(address)); }

  Address addressOf(ObjectId object) const { return addressAt(starts_.member(object)); }
  /// The last object that starts at or before `address`, or kNoObject.
  ObjectId findAtOrBefore(Address address) const;

  // The same in steps, for loops that overlap their cache misses. A position is a member of
  // starts().
  const RankedSet& starts() const { return starts_; }
  /// One that is no member, if no object can start there.
  [[gnu::always_inline]] uint64_t positionOf(Address address) const {
    const uint64_t entry = (address >> kPageBits) - firstPage_;
    if (entry >= directory_.size() || directory_[entry] == 0 || (address & alignmentMask_) != 0)
      return kNowhere;
    return positionIn(directory_[entry] - 1, address);
  }
  Address addressAt(uint64_t position) const {
    const uint64_t offset = position << alignmentBits_;
    return pages_[offset >> kPageBits] << kPageBits | (offset & kPageMask);
  }

 private:
  static constexpr uint64_t kPageMask = (uint64_t{1} << kPageBits) - 1;

  [[noreturn]] static void refuseMore();

  uint64_t positionIn(uint64_t pageIndex, Address address) const {
    return (pageIndex << kPageBits | (address & kPageMask)) >> alignmentBits_;
  }

  MemoryBudget budget_;
  unsigned alignmentBits_;
  uint64_t alignmentMask_;
  Address last_ = 0;
  std::vector<uint64_t> pages_;  ///< The pages in which objects start, as address >> kPageBits.
  uint64_t firstPage_ = 0;
  LargeArray<uint32_t> directory_;  ///< For each page from the first, 1 + its index in `pages_`.
  RankedSet starts_;
};

}  // namespace jddr
