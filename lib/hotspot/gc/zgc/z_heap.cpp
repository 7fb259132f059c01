#include "hotspot/gc/zgc/z_heap.h"

#include "hotspot/gc/collector.h"
#include "structures/hotspot/vm.h"

namespace jddr::hotspot {

ZHeapView::ZHeapView(const Context& context)
    : heap(ZCollectedHeapPointer::cast(CollectedHeapPointer::instance(context))._heap()),
      globals(ZGlobalsPointer::_instance_p(context)),
      generational(isGenerationalZ(context)),
      granuleShift(U64(ZGranuleMapPointer::granuleShift(context)).as<uint8_t>()) {
  constexpr unsigned kMaxOffsetBits = 44;
  constexpr unsigned kLeastGranuleShift = 20;
  const auto variable = globals._ZAddressOffsetMask();
  offsetMask = variable ? variable->at(0).value() : ZGlobalsPointer::offsetMask(context);
  if (!std::has_single_bit(offsetMask + 1) || offsetMask >> kMaxOffsetBits != 0 ||
      granuleShift < kLeastGranuleShift || granuleShift > kMaxOffsetBits)
    throw CorruptData(globals.address(), "ZGC's offset mask is {:#x}", offsetMask);
  view = generational ? offsetMask + 1 : globals._ZAddressGoodMask().at(0).value();
}

void forEachZGranule(const ZHeapView& z, const ZPageTablePointer& table,
                     const std::function<void(uint64_t granule, uint64_t entry)>& visit) {
  const ZGranuleMapPointer map = table._map();
  uint64_t granules = (z.offsetMask >> z.granuleShift) + 1;
  // Since 17 the one field before _map is its length. Since 25 that covers only what is reserved.
  if (map._mapEA().address() != map.address())
    granules = std::min(granules, U64Pointer::cast(map).at(0).value());
  const AddressSpace& memory = table.memory();
  const AddressRange all{map._map().address(), map._map().add(granules).address()};
  const auto visitRange = [&](AddressRange range) {
    if (range.empty()) return;
    const Bytes bytes = memory.bytes(range.start, range.size());
    for (size_t at = 0; at + sizeof(uint64_t) <= bytes.size(); at += sizeof(uint64_t)) {
      const auto entry = load<uint64_t>(&bytes[at], memory.target().byteOrder);
      if (entry != 0) visit((range.start + at - all.start) / sizeof(uint64_t), entry);
    }
  };
  // Each table is a mapping of its own, which a core leaves out if it was never written.
  Address next = all.start;
  for (const Gap& gap : memory.gapsIn(all)) {
    if (gap.absence != Absence::filtered) continue;
    visitRange({next, gap.range.start});
    next = gap.range.end;
  }
  visitRange({next, all.end});
}

AddressRange rangeOf(const ZVirtualMemoryPointer& memory) {
  const Scalar end = memory._end() ? *memory._end() : memory._start() + memory._size();
  return {memory._start().value(), end.value()};
}

}  // namespace jddr::hotspot
