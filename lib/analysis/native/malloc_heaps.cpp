#include "analysis/native/malloc_heaps.h"

// The layout of chunks and of heap_info is in glibc's malloc/malloc.c and malloc/arena.c.
namespace jddr {
namespace {

constexpr uint64_t kPreviousInUse = 1, kIsMapped = 2, kChunkFlags = 7;
constexpr uint64_t kSmallestPage = 4096;
// The first chunk of a heap follows its header and, in an arena's first, the arena's state.
constexpr uint64_t kLongestHeapHeader = 2400;

class HeapFinder {
 public:
  explicit HeapFinder(const AddressSpace& memory)
      : word_(memory.target().pointerSize), order_(memory.target().byteOrder) {}

  void search(const Segment& segment) {
    const Bytes bytes = segment.saved;
    if (bytes.size() < kSmallestPage || addArenaHeap(segment) || addHeap(segment, 0, bytes.size()))
      return;
    // The kernel joins neighbouring mappings, so such a block may start on any page.
    for (uint64_t page = 0; page + kSmallestPage <= bytes.size();) {
      const uint64_t size = wordAt(bytes, page + word_) - kIsMapped;
      const bool isBlock = wordAt(bytes, page) == 0 && size % kSmallestPage == 0 &&
                           size >= 32 * kSmallestPage && size <= bytes.size() - page;
      if (isBlock) {
        usage.inUseBytes += size;
        usage.ranges.push_back({segment.range.start + page, segment.range.start + page + size});
      }
      page += isBlock ? size : kSmallestPage;
    }
  }

  MallocUsage usage;

 private:
  uint64_t wordAt(Bytes bytes, uint64_t offset) const {
    return loadUnsigned(&bytes[offset], word_, order_);
  }

  /// Such a heap is aligned to the most that it may grow to. It starts with its arena, the heap
  /// before, its size, and how much of it is writable.
  bool addArenaHeap(const Segment& segment) {
    const Bytes bytes = segment.saved;
    const uint64_t size = wordAt(bytes, 2 * word_), writable = wordAt(bytes, 3 * word_);
    const uint64_t alignment = word_ == 8 ? 64 << 20 : 1 << 20;
    if (segment.range.start % alignment != 0 || size == 0 || size % kSmallestPage != 0 ||
        size > writable || writable > std::min<uint64_t>(alignment, bytes.size()))
      return false;
    for (uint64_t first = 4 * word_; first < kLongestHeapHeader; first += 2 * word_) {
      if (!addHeap(segment, first, size)) continue;
      usage.freeBytes += writable - size;
      usage.ranges.back().end += writable - size;
      // A full heap and the next may be one mapping.
      if (writable == alignment && bytes.size() > alignment)
        search({{segment.range.start + alignment, segment.range.end}, bytes.subspan(alignment)});
      return true;
    }
    return false;
  }

  bool addHeap(const Segment& segment, uint64_t first, uint64_t end) {
    const Bytes bytes = segment.saved;
    if ((wordAt(bytes, first + word_) & kPreviousInUse) == 0) return false;
    uint64_t free = 0;
    for (uint64_t chunk = first; true;) {
      const uint64_t size = wordAt(bytes, chunk + word_) & ~kChunkFlags;
      // A heap that is no longer the arena's last ends in two stubs, and not in its free top.
      if (end - chunk <= 6 * word_ && chunk != first) break;
      if (size < 4 * word_ || size % (2 * word_) != 0 || size > end - chunk) return false;
      chunk += size;
      const bool isTop = chunk == end;
      if (isTop && chunk - size == first) return false;
      if (isTop || (wordAt(bytes, chunk + word_) & kPreviousInUse) == 0) free += size;
      if (isTop) break;
    }
    ++usage.heaps;
    usage.freeBytes += free;
    usage.inUseBytes += end - free;
    usage.ranges.push_back({segment.range.start, segment.range.start + end});
    return true;
  }

  unsigned word_;
  std::endian order_;
};

}  // namespace

std::optional<MallocUsage> measureMalloc(const AddressSpace& memory,
                                         std::span<const AddressRange> others, Progress& progress) {
  const Dump& dump = memory.dump();
  HeapFinder finder(memory);
  progress.begin("Reading malloc's heaps", dump.segments.size());
  for (const Segment& segment : dump.segments) {
    progress.advance(1);
    const bool isOther = std::ranges::any_of(
        others, [&](AddressRange each) { return each.contains(segment.range); });
    if (segment.writable && segment.saved.size() % kSmallestPage == 0 && !isOther &&
        findByAddress(dump.fileMappings, segment.range.start) == nullptr)
      finder.search(segment);
  }
  return finder.usage.heaps == 0 ? std::nullopt : std::optional(std::move(finder.usage));
}

}  // namespace jddr
