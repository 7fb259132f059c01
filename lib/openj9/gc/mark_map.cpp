#include "openj9/gc/mark_map.h"

#include <bit>

#include "openj9/gc/collector.h"

namespace jddr::openj9::gc {
namespace {

Address currentMarkMap(const Jvm& jvm) {
  const MM_GCExtensionsPointer extensions = extensionsOf(jvm);
  const Policy policy = policyOf(jvm);
  if (policy == Policy::balanced) return extensions.previousMarkMap().address();
  const MM_MarkingSchemePointer scheme =
      policy == Policy::metronome
          ? extensions.realtimeGC()._markingScheme()
          : MM_ParallelGlobalGCPointer::cast(extensions._globalCollector())._markingScheme();
  return scheme._markMap().address();
}

}  // namespace

std::optional<Address> MarkBits::first(AddressRange range) const {
  const uint64_t end = bitFrom(range.end);
  for (uint64_t bit = bitFrom(range.start); bit < end; bit = alignDown(bit, 8) + 8) {
    if (const unsigned rest = byteAt(bit) >> bit % 8) {
      bit += static_cast<unsigned>(std::countr_zero(rest));
      return bit < end ? std::optional(addressOf(bit)) : std::nullopt;
    }
  }
  return std::nullopt;
}

std::optional<Address> MarkBits::last(AddressRange range) const {
  const uint64_t start = bitFrom(range.start);
  for (uint64_t end = bitFrom(range.end); end > start; end = alignDown(end - 1, 8)) {
    const uint64_t base = alignDown(end - 1, 8);
    if (const uint64_t before = lowBits(byteAt(base), static_cast<unsigned>(end - base))) {
      const uint64_t bit = base + 63 - static_cast<unsigned>(std::countl_zero(before));
      return bit >= start ? std::optional(addressOf(bit)) : std::nullopt;
    }
  }
  return std::nullopt;
}

uint64_t MarkBits::count(AddressRange range) const {
  const uint64_t end = bitFrom(range.end);
  uint64_t marks = 0;
  for (uint64_t bit = bitFrom(range.start); bit < end; bit = alignDown(bit, 8) + 8) {
    const auto wanted = static_cast<unsigned>(std::min<uint64_t>(end - bit, 8));
    marks += static_cast<unsigned>(std::popcount(lowBits(byteAt(bit) >> bit % 8, wanted)));
  }
  return marks;
}

MarkMap::MarkMap(const Jvm& jvm) : MarkMap(jvm, currentMarkMap(jvm)) {}

MarkMap::MarkMap(const Jvm& jvm, Address heapMap) : memory_(jvm.memory()), address_(heapMap) {
  constexpr unsigned kMaxGrainShift = 12;
  const MM_HeapMapPointer map(jvm.context(), heapMap);
  bits_ = map._heapMapBits().address();
  covered_ = {map._heapBase().address(), map._heapTop().address()};
  if (covered_.empty() || map._heapMapBitShift() > kMaxGrainShift)
    throw CorruptData(heapMap, "this is no mark map");
  grainShift_ = map._heapMapBitShift().as<unsigned>();
}

Address MarkMap::wordFor(Address address) const {
  return bits_ + (address - covered_.start) / bytesPerWord() * memory_.target().pointerSize;
}

uint64_t MarkMap::maskFor(Address address) const {
  return uint64_t{1} << ((address - covered_.start) % bytesPerWord() >> grainShift_);
}

MarkBits MarkMap::slice(AddressRange range) const {
  if (range.empty() || !covered_.contains(range))
    throw CorruptData(range.start, "the mark map does not cover this address");
  const Address first = wordFor(range.start);
  const Address end = wordFor(range.end - 1) + memory_.target().pointerSize;
  return {memory_.bytes(first, end - first),
          covered_.start + alignDown(range.start - covered_.start, bytesPerWord()), grainShift_,
          memory_.target()};
}

}  // namespace jddr::openj9::gc
