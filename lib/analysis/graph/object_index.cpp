#include "analysis/graph/object_index.h"

#include "base/errors.h"
#include "base/text.h"

namespace jddr {
namespace {

// Sixteen times the address range of the largest ZGC heap. It bounds the directory.
constexpr uint64_t kMaxHeapRangeBytes = uint64_t{1} << 48;

}  // namespace

ObjectIndex::ObjectIndex(const MemoryBudget& budget, unsigned alignment)
    : budget_(budget),
      alignmentBits_(static_cast<unsigned>(std::countr_zero(std::clamp(alignment, 4U, 256U)))),
      alignmentMask_((uint64_t{1} << alignmentBits_) - 1),
      directory_(budget),
      starts_(budget) {}

void ObjectIndex::refuseMore() {
  throw Unanswerable(
      "the heap has more than {} objects, the most that the object graph holds; 'histo' has no "
      "such limit",
      withCommas(kMaxObjects));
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
