#include "hotspot/gc/zgc/z_heap.h"

#include <fmt/format.h>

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
    throw CorruptData(globals.address(), fmt::format("ZGC's offset mask is {:#x}", offsetMask));
  view = generational ? offsetMask + 1 : globals._ZAddressGoodMask().at(0).value();
}

void forEachZGranule(const ZHeapView& z, const ZPageTablePointer& table,
                     const std::function<void(uint64_t granule, uint64_t entry)>& visit) {
  const ZGranuleMapPointer map = table._map();
  uint64_t granules = (z.offsetMask >> z.granuleShift) + 1;
  // Since 17 the one field before _map is its length. Since 25 that covers only what is reserved.
  if (map._mapEA().address() != map.address())
    granules = std::min(granules, U64Pointer::cast(map).at(0).value());
  const Bytes entries = table.memory().bytes(map._map().address(), granules * sizeof(uint64_t));
  const std::endian order = table.context().target().byteOrder;
  for (uint64_t granule = 0; granule < granules; ++granule) {
    const auto entry = load<uint64_t>(&entries[granule * sizeof(uint64_t)], order);
    if (entry != 0) visit(granule, entry);
  }
}

AddressRange rangeOf(const ZVirtualMemoryPointer& memory) {
  const uint64_t start = memory._start().value();
  const auto end = memory._end();
  return {start, end ? end->value() : start + memory._size().value()};
}

}  // namespace jddr::hotspot
