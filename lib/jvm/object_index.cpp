#include "jvm/object_index.h"

#include "base/errors.h"
#include "base/text.h"

namespace jddr {
namespace {

// Sixteen times the address range of the largest ZGC heap. It bounds the directory.
constexpr uint64_t kMaxHeapRangeBytes = uint64_t{1} << 48;

}  // namespace

ObjectIndex::ObjectIndex(const MemoryBudget& budget, unsigned alignment)
    : budget_(budget),
      alignmentBits_(static_cast<unsigned>(std::countr_zero(std::clamp(alignment, 1U, 256U)))),
      alignmentMask_((uint64_t{1} << alignmentBits_) - 1),
      directory_(budget),
      starts_(budget) {}

void ObjectIndex::refuseMore() {
  throw Unanswerable(
      "the heap has more than {} objects, the most that the object graph holds; 'histo' has no "
      "such limit",
      withCommas(kMaxObjects));
}

uint32_t ObjectIndex::appendWord(Word word) {
  const uint32_t offered = bits::countOnes(word.bits);
  if (word.first <= last_) {
    const uint64_t passed = ((last_ - word.first) >> alignmentBits_) + 1;
    word.bits = passed >= 64 ? 0 : word.bits >> passed << passed;
    if (word.bits == 0) return offered;
  }
  const uint32_t count = bits::countOnes(word.bits);
  if (pages_.empty() || word.first >> kPageBits != pages_.back())
    pages_.push_back(word.first >> kPageBits);
  if (uint64_t{size()} + count > kMaxObjects) refuseMore();
  starts_.appendWord(positionIn(pages_.size() - 1, word.first) / 64, word.bits, count);
  last_ = word.first + ((std::bit_width(word.bits) - uint64_t{1}) << alignmentBits_);
  return offered - count;
}

void ObjectIndex::setPages(std::vector<uint64_t> pages) {
  pages_ = std::move(pages);
  finish();
}

void ObjectIndex::setStarts(const Bitmap& positions) {
  if (positions.count() > kMaxObjects) refuseMore();
  starts_ = RankedSet(budget_, positions);
}

ObjectId ObjectIndex::findAtOrBefore(Address address) const {
  const auto page = std::ranges::lower_bound(pages_, address >> kPageBits);
  const auto pageIndex = static_cast<uint64_t>(page - pages_.begin());
  const bool isInPage = page != pages_.end() && *page == address >> kPageBits;
  const uint32_t count =
      starts_.countBelow(isInPage ? positionIn(pageIndex, address) + 1 : positionIn(pageIndex, 0));
  return count == 0 ? kNoObject : count - 1;
}

void ObjectIndex::finish() {
  starts_.shrinkToFit();
  if (pages_.empty()) return;
  firstPage_ = pages_.front();
  if (pages_.back() - firstPage_ >= kMaxHeapRangeBytes >> kPageBits)
    throw CorruptData(last_, "this object is impossibly far from the start of the heap");
  directory_ = LargeArray<uint32_t>(budget_, pages_.back() - firstPage_ + 1);
  for (uint32_t index = 0; index < pages_.size(); ++index)
    directory_[pages_[index] - firstPage_] = index + 1;
}

}  // namespace jddr
