#include "openj9/gc/copy_forward.h"

namespace jddr::openj9::gc {
namespace {

bool isBalancedCollecting(const Jvm& jvm) {
  return policyOf(jvm) == Policy::balanced && isCollecting(jvm);
}

}  // namespace

void forEachCompactGroup(
    const Jvm& jvm, Diagnostics& damage,
    const std::function<void(J9VMThreadPointer, MM_CopyForwardCompactGroupPointer)>& visit) {
  if (!isBalancedCollecting(jvm)) return;
  const auto collector =
      MM_IncrementalGenerationalGCPointer::cast(extensionsOf(jvm)._globalCollector());
  forEachThread(jvm, "copy buffers", damage, [&](J9VMThreadPointer thread) {
    const auto own = MM_EnvironmentVLHGCPointer::cast(thread.gcExtensions());
    if (own.isNull() || own._copyForwardCompactGroups().isNull()) return;
    const UDATA count =
        collector._copyForwardDelegate()._breadthFirstCopyForwardScheme()._compactGroupMaxCount();
    for (unsigned index = 0; index < count.as<uint16_t>(); ++index)
      visit(thread, own._copyForwardCompactGroups().at(index));
  });
}

bool isEvacuating(const Jvm& jvm, const VmRegion& region) {
  return isBalancedCollecting(jvm) && MM_HeapRegionDescriptorVLHGCPointer::cast(region.descriptor)
                                          ._evacuateSet()
                                          .value_or(false);
}

FlushedMarks::FlushedMarks(const Jvm& jvm, Diagnostics& damage) : jvm_(jvm) {
  forEachCompactGroup(jvm, damage, [&](J9VMThreadPointer, MM_CopyForwardCompactGroupPointer group) {
    if (const uint64_t bits = group._markMapPGCBitMask().value())
      pendingByWordIndex_.emplace(group._markMapPGCSlotIndex().value(), bits);
  });
}

MarkBits FlushedMarks::slice(AddressRange range) {
  const MarkMap map(jvm_);
  const MarkBits inPlace = map.slice(range);
  const Target& target = jvm_.context().target();
  const uint64_t first = (map.wordFor(range.start) - map.bitsAddress()) / target.pointerSize;
  const auto begin = pendingByWordIndex_.lower_bound(first);
  const auto end =
      pendingByWordIndex_.lower_bound(first + inPlace.words().size() / target.pointerSize);
  if (begin == end) return inPlace;
  std::vector<uint8_t>& words =
      copies_.emplace_back(inPlace.words().begin(), inPlace.words().end());
  for (auto pending = begin; pending != end; ++pending) {
    for (unsigned byte = 0; byte < target.pointerSize; ++byte) {
      const unsigned place =
          target.byteOrder == std::endian::big ? target.pointerSize - 1 - byte : byte;
      words[(pending->first - first) * target.pointerSize + place] |=
          static_cast<uint8_t>(pending->second >> 8 * byte);
    }
  }
  return inPlace.withWords(words);
}

}  // namespace jddr::openj9::gc
