#if defined(__x86_64__)
#include <immintrin.h>
#endif

#include "base/cpu.h"
#include "base/parallel.h"
#include "hotspot/gc/kernel.h"
#include "hotspot/gc/tracing/reached_objects.h"
#include "structures/hotspot/vm.h"

namespace jddr::hotspot {
namespace {

constexpr uint64_t kFillerPieceBytes = 1 << 20;
// The CPU's own reading ahead stops at each page.
constexpr size_t kReadAheadBytes = 4096;

struct HeapPiece {
  Address start = 0;
  size_t size = 0;
  Bytes bytes;  ///< These run on past `size`, where the dump has more.
  bool mayHoldFillers = false;
};

bool isOnePrimitiveArray(const Jvm& jvm, AddressRange range) {
  const Step first = objectsOf(jvm).shapes().measure(jvm.memory().bytesFrom(range.start));
  return first.heapBytes == range.size() &&
         jvm.classes().all()[first.classIndex].kind == ClassKind::primitiveArray;
}

/// Nothing if the dump lacks a part of the heap, since any array may be referred to from there.
std::vector<HeapPiece> cutHeap(const Jvm& jvm, std::span<const Region> regions) {
  const AddressSpace& memory = jvm.memory();
  std::vector<HeapPiece> pieces;
  for (const Region& region : regions) {
    const bool isHumongous = region.kind == "humongous";
    for (const Span& span : region.spans) {
      if (!memory.has(span.range.start, span.range.size())) return {};
      if (isHumongous && isOnePrimitiveArray(jvm, span.range)) continue;
      for (Address start = span.range.start; start < span.range.end; start += kFillerPieceBytes) {
        pieces.push_back({start, std::min(kFillerPieceBytes, span.range.end - start),
                          memory.bytesFrom(start), !isHumongous});
      }
    }
  }
  return pieces;
}

/// The value that, loaded on this machine, has the bytes which `value` has in the dump.
template <class Word>
Word asStored(uint64_t value, std::endian order) {
  return order == std::endian::native ? static_cast<Word>(value)
                                      : byteSwap(static_cast<Word>(value));
}

/// Matches bytes without parsing, which is quicker. A match inside another object does no harm:
/// the walk never comes to it.
void findFreshArrays(const HeapPiece& piece, const ObjectFormat& format, uint64_t classWord,
                     uint64_t freshMark, std::vector<Address>& found) {
  if (piece.bytes.size() < format.headerBytes + sizeof(uint32_t)) return;
  const size_t end =
      std::min(piece.size, piece.bytes.size() - format.headerBytes - sizeof(uint32_t) + 1);
  const bool lowHalfIsLast =
      format.byteOrder == std::endian::big && format.classPointers.bytes == 8;
  const uint8_t* classes = piece.bytes.data() + format.classOffset + (lowHalfIsLast ? 4 : 0);
  const auto wanted = asStored<uint32_t>(classWord, format.byteOrder);
  const auto mayMatch = [&](size_t at) {
    return load<uint32_t>(classes + at, std::endian::native) == wanted;
  };
  constexpr size_t kBlockBytes = 256;
  for (size_t block = 0; block < end; block += kBlockBytes) {
    if (block + kBlockBytes <= end) {
      for (size_t line = 0; line < kBlockBytes; line += 64)
        __builtin_prefetch(classes + block + kReadAheadBytes + line);
      // With no branch and no stride, this loop is vectorised.
      uint32_t matches = 0;
      for (size_t at = 0; at < kBlockBytes; at += 4) matches += mayMatch(block + at) ? 1U : 0U;
      if (matches == 0) continue;
    }
    for (size_t at = block; at < std::min(end, block + kBlockBytes); at += 8) {
      const uint8_t* object = &piece.bytes[at];
      if (mayMatch(at) && format.classWordOf(object) == classWord &&
          format.markOf(object) == freshMark &&
          load<uint32_t>(object + format.headerBytes, format.byteOrder) >= kLeastFillerLength)
        found.push_back(piece.start + at);
    }
  }
}

/// Finds which of some addresses occur in the heap, in anything that could be a slot.
template <class Slot>
class SlotSearch {
 public:
  SlotSearch(std::span<const Address> targets, const SlotEncoding& encoding, std::endian order)
      : targets_(targets),
        encoding_(encoding),
        order_(order),
        filter_(std::clamp<size_t>(std::bit_ceil(targets.size() * 32), 1 << 9, 1 << 17)),
        hashShift_(static_cast<unsigned>(std::countl_zero(uint32_t(filter_.size() - 1)))) {
    for (const Address target : targets) {
      const uint32_t hash =
          hashOf(asStored<Slot>((target - encoding.base) >> encoding.shift, order));
      filter_[hash >> hashShift_] |= 1U << (hash >> (hashShift_ - 5)) % 32;
    }
  }

  void search(const HeapPiece& piece, std::vector<Address>& found) const {
    const uint8_t* next = piece.bytes.data();
    const uint8_t* const end = next + piece.size;
    const uint8_t* const lastLine = end - piece.size % kLineBytes;
    for (; (next = skipLines(next, lastLine)) != lastLine; next += kLineBytes)
      searchExactly({next, kLineBytes}, found);
    searchExactly({next, end}, found);
  }

 private:
  static constexpr size_t kLineBytes = 64;
  static constexpr uint32_t kSpreader = 0x9E3779B1;

  static uint32_t hashOf(Slot slot) {
    return static_cast<uint32_t>(slot ^ uint64_t{slot} >> 32) * kSpreader;
  }
  uint32_t mayBeTarget(const uint8_t* slot) const {
    const uint32_t hash = hashOf(load<Slot>(slot, std::endian::native));
    return filter_[hash >> hashShift_] >> (hash >> (hashShift_ - 5)) % 32 & 1;
  }

  /// The first line that may hold a target.
  const uint8_t* skipLines(const uint8_t* line, const uint8_t* end) const {
#if defined(__x86_64__)
    if (sizeof(Slot) == sizeof(uint32_t) && cpu::kHasAvx2) return skipLinesWithAvx2(line, end);
#endif
    for (; line != end; line += kLineBytes) {
      __builtin_prefetch(line + kReadAheadBytes);
      uint32_t passes = 0;
#pragma GCC unroll 16
      for (size_t at = 0; at < kLineBytes; at += sizeof(Slot)) passes |= mayBeTarget(line + at);
      if (passes != 0) break;
    }
    return line;
  }

#if defined(__x86_64__)
  [[gnu::target("avx2")]] const uint8_t* skipLinesWithAvx2(const uint8_t* line,
                                                           const uint8_t* end) const {
    using Slots = uint32_t __attribute__((vector_size(32)));
    using Longs = long long __attribute__((vector_size(32)));
    const auto* const filter = reinterpret_cast<const int*>(filter_.data());
    for (; line != end; line += kLineBytes) {
      __builtin_prefetch(line + kReadAheadBytes);
      Slots passes{};
#pragma GCC unroll 2
      for (size_t at = 0; at < kLineBytes; at += sizeof(Slots)) {
        Slots slots;
        std::memcpy(&slots, line + at, sizeof slots);
        const Slots hashes = slots * kSpreader;
        const auto words = Slots(_mm256_i32gather_epi32(filter, Longs(hashes >> hashShift_), 4));
        passes |= words >> (hashes >> (hashShift_ - 5) & 31);
      }
      if (_mm256_testz_si256(Longs(passes), Longs(Slots{} + 1)) == 0) break;
    }
    return line;
  }
#endif

  void searchExactly(Bytes slots, std::vector<Address>& found) const {
    for (size_t at = 0; at + sizeof(Slot) <= slots.size(); at += sizeof(Slot)) {
      if (mayBeTarget(&slots[at]) == 0) continue;
      const Address target = encoding_.decode(load<Slot>(&slots[at], order_));
      if (std::ranges::binary_search(targets_, target) && (found.empty() || found.back() != target))
        found.push_back(target);
    }
  }

  std::span<const Address> targets_;
  SlotEncoding encoding_;
  std::endian order_;
  std::vector<uint32_t> filter_;  ///< A bit for the hash of each target.
  unsigned hashShift_;
};

template <class Search>
std::vector<Address> searchPieces(std::span<const HeapPiece> pieces, unsigned jobs,
                                  const Search& search) {
  std::vector<std::vector<Address>> found(pieces.size());
  parallelFor(jobs, pieces.size(), [&](size_t index) { search(pieces[index], found[index]); });
  std::vector<Address> all;
  for (const std::vector<Address>& each : found) all.insert(all.end(), each.begin(), each.end());
  return all;
}

template <class Slot>
std::vector<Address> findInSlots(const Context& context, std::span<const HeapPiece> pieces,
                                 std::span<const Address> targets, unsigned jobs) {
  const SlotSearch<Slot> search(targets, context.objectReferences, context.target().byteOrder);
  return searchPieces(pieces, jobs, [&](const HeapPiece& piece, std::vector<Address>& found) {
    search.search(piece, found);
  });
}

}  // namespace

std::vector<Address> findIntArrayFillers(const Jvm& jvm, const Class& intArray,
                                         std::span<const Region> regions, unsigned jobs,
                                         Diagnostics* rootDamage) {
  const Context& context = jvm.context();
  const ObjectFormat& format = objectsOf(jvm).shapes().format();
  const std::vector<HeapPiece> pieces = cutHeap(jvm, regions);
  const uint64_t freshMark = MarkWordPointer::unlocked_value(context);
  std::vector<Address> fillers =
      searchPieces(pieces, jobs, [&](const HeapPiece& piece, std::vector<Address>& found) {
        if (piece.mayHoldFillers)
          findFreshArrays(piece, format, format.encodeClass(intArray.address), freshMark, found);
      });
  if (fillers.empty()) return {};
  Diagnostics damage;
  const std::vector<Root> roots = readStrongRoots(jvm, damage);
  if (rootDamage != nullptr) *rootDamage = damage;
  if (!damage.complete()) return {};  // An int[] stays one, as in the VM's own histogram.
  std::vector<Address> used = context.objectReferences.bytes == sizeof(uint32_t)
                                  ? findInSlots<uint32_t>(context, pieces, fillers, jobs)
                                  : findInSlots<uint64_t>(context, pieces, fillers, jobs);
  for (const Root& root : roots) used.push_back(root.object);
  std::ranges::sort(used);
  std::erase_if(fillers, [&](Address each) { return std::ranges::binary_search(used, each); });
  return fillers;
}

}  // namespace jddr::hotspot
