#include "hotspot/gc/g1/marking.h"

#include "hotspot/gc/collector.h"
#include "hotspot/objects/object_format.h"
#include "structures/hotspot/vm.h"

namespace jddr::hotspot {
namespace {

// The bitmaps are among the first fields of G1ConcurrentMark.
constexpr uint64_t kMarkerWords = 64;
// A bitmap has the heap's start and its size in words, a shift, in 8 an allocator, and then its
// bits and their count.
constexpr uint64_t kFirstCountWord = 4;
constexpr uint64_t kBitmapWords = 10;

}  // namespace

G1Marking::G1Marking(const Context& context, std::span<const G1Region> regions,
                     uint64_t firstOffset)
    : context_(context),
      heap_(reservedHeap(context)),
      shift_(static_cast<unsigned>(std::countr_zero(ObjectFormat(context).alignment))) {
  const bool hasTwoBitmaps = findBitmap();
  const std::vector<uint64_t> limits = findLimits(regions, firstOffset);
  if (bits_ == 0 || limits.empty()) return;
  context.noteRecognised("G1's mark bitmap");
  if (!hasTwoBitmaps) {
    // Since 20 dead objects are overwritten soon after marking; _parsable_bottom, the last of
    // these fields, says how far that has come.
    limitOffset_ = limits.back();
    return;
  }
  // _prev_top_at_mark_start, which _next_top_at_mark_start follows.
  const auto pair = std::ranges::adjacent_find(limits, [&](uint64_t first, uint64_t second) {
    return second == first + context.wordSize();
  });
  if (pair != limits.end()) limitOffset_ = *pair;
}

std::vector<G1Marking::Bitmap> G1Marking::bitmapsIn(Address structure) const {
  const unsigned word = context_.wordSize();
  const Bytes bytes = context_.memory().bytesFrom(structure);
  const auto wordAt = [&](uint64_t index) {
    return loadUnsigned(&bytes[index * word], word, context_.target().byteOrder);
  };
  std::vector<Bitmap> bitmaps;
  for (uint64_t at = 0; at + kBitmapWords <= std::min(kMarkerWords, bytes.size() / word); ++at) {
    if (wordAt(at) != heap_.start || wordAt(at + 1) != heap_.size() / word) continue;
    for (uint64_t count = at + kFirstCountWord; count < at + kBitmapWords; ++count) {
      if (wordAt(count) != heap_.size() >> shift_) continue;
      bitmaps.push_back({structure + at * word, wordAt(count - 1)});
      break;
    }
  }
  return bitmaps;
}

bool G1Marking::findBitmap() {
  const AddressSpace& memory = context_.memory();
  const unsigned word = context_.wordSize();
  const auto heap = G1CollectedHeapPointer::cast(CollectedHeapPointer::instance(context_));
  const auto wordAt = [&](Address address) { return memory.tryReadWord(address).value_or(0); };
  for (uint64_t offset = 0; offset < heap.structureSize(); offset += word) {
    // G1ConcurrentMark starts with its thread and the heap, after a virtual table in some builds.
    const Address marker = wordAt(heap.address() + offset);
    if (wordAt(marker + word) != heap.address() && wordAt(marker + 2 * word) != heap.address())
      continue;
    const std::vector<Bitmap> bitmaps = bitmapsIn(marker);
    if (bitmaps.size() == 1) {
      bits_ = bitmaps[0].bits;
      return false;
    }
    if (bitmaps.size() != 2) continue;
    const auto bitsOf = [&](uint64_t index) -> Address {
      const Address target = wordAt(marker + index * word);
      for (const Bitmap& bitmap : bitmaps)
        if (target == bitmap.structure || target + word == bitmap.structure) return bitmap.bits;
      return 0;
    };
    // The two swap roles. Each points to itself; after them come pointers to the previous and next.
    for (uint64_t next = kMarkerWords; next > 0; --next) {
      if (bitsOf(next) == 0 || bitsOf(next - 1) == 0) continue;
      bits_ = bitsOf(next - 1);
      return true;
    }
  }
  return false;
}

/// The offsets of the fields that, in every region, point between its ends.
std::vector<uint64_t> G1Marking::findLimits(std::span<const G1Region> regions,
                                            uint64_t firstOffset) const {
  const unsigned word = context_.wordSize();
  std::vector<uint64_t> offsets;
  if (regions.empty()) return offsets;
  for (uint64_t at = alignUp(firstOffset, word); at + word <= regions[0].structure.size();
       at += word) {
    const auto pointsInside = [&](const G1Region& region) {
      const Address value = loadUnsigned(&region.structure[at], word, context_.target().byteOrder);
      return value >= region.space.range.start && value <= region.space.range.end;
    };
    if (std::ranges::all_of(regions, pointsInside)) offsets.push_back(at);
  }
  return offsets;
}

std::optional<MarkBitmap> G1Marking::marksOf(const G1Region& region) const {
  if (!limitOffset_) return std::nullopt;
  const Target& target = context_.target();
  const Address limit =
      loadUnsigned(&region.structure[*limitOffset_], target.pointerSize, target.byteOrder);
  const AddressRange covered = region.space.used.intersection({region.space.used.start, limit});
  if (covered.empty()) return std::nullopt;
  const Address first = bits_ + ((covered.start - heap_.start) >> shift_) / 8;
  const uint64_t bitCount = alignUp(covered.size(), uint64_t{1} << shift_) >> shift_;
  const Bytes bits = context_.memory().bytesFrom(first);
  if (bits.size() < alignUp(bitCount, target.pointerSize * 8) / 8) return std::nullopt;
  const MarkBitmap marks{covered, bits, shift_,
                         target.byteOrder == std::endian::big ? target.pointerSize - 1 : 0};
  // G1 frees a region in which nothing lives, so such marks would be damaged or the wrong ones.
  if (marks.nextMarked(covered.start, covered.end) == covered.end && covered == region.space.used)
    return std::nullopt;
  return marks;
}

}  // namespace jddr::hotspot
