#include "openj9/gc/region_table.h"

#include "openj9/containers/containers.h"
#include "openj9/gc/collector.h"

namespace jddr::openj9::gc {
namespace {

std::string_view typeNameOf(MM_HeapRegionDescriptorPointer descriptor) {
  const StructureTable& table = descriptor.context().structures();
  const Structure* types = table.find("MM_HeapRegionDescriptor__RegionType");
  if (types == nullptr)
    throw Unanswerable(
        "this needs MM_HeapRegionDescriptor::RegionType, which the dumped VM does "
        "not describe");
  const uint32_t number = descriptor._regionType().value();
  const auto found = std::ranges::find(types->constants, number, &StructureConstant::value);
  if (found == types->constants.end() || found->name == "LAST_REGION_TYPE")
    throw CorruptData(descriptor.address(), "{} is no type of region", number);
  return found->name;
}

uint64_t entriesIn(MM_HeapRegionDescriptorPointer descriptor) {
  return std::max<uint64_t>(descriptor._regionsInSpan().as<uint32_t>(), 1);
}

VmRegion regionOf(MM_HeapRegionDescriptorPointer descriptor) {
  // No machine has so much, and bytes below it cannot overflow when they are summed.
  constexpr uint64_t kMaxRegionBytes = uint64_t{1} << 46;
  const VoidPointer low = descriptor._lowAddress();
  const Scalar bytes = descriptor._highAddress().asUDATA() - low.asUDATA();
  const AddressRange range = low.extent(bytes * entriesIn(descriptor));
  if (bytes > kMaxRegionBytes / entriesIn(descriptor) ||
      range.size() != bytes * entriesIn(descriptor) || (low.asUDATA() | bytes) % 8 != 0)
    throw CorruptData(descriptor.address(), "its bounds are impossible");
  return {range, descriptor, typeNameOf(descriptor)};
}

std::string nurseryKind(const Jvm& jvm, const VmRegion& region) {
  const MM_MemorySubSpacePointer half = region.descriptor._memorySubSpace();
  const auto nursery = MM_MemorySubSpaceSemiSpacePointer::cast(half._parent());
  if (half == nursery._memorySubSpaceSurvivor()) return "survivor";
  if (isCollecting(jvm)) return half == nursery._memorySubSpaceEvacuate() ? "evacuate" : "allocate";
  if (half != nursery._memorySubSpaceAllocate().value_or(half))
    throw CorruptData(region.descriptor.address(), "it is neither half of the nursery");
  return "allocate";
}

}  // namespace

std::vector<VmRegion> readVmRegions(const Jvm& jvm, Diagnostics& damage) {
  std::vector<VmRegion> regions;
  const auto add = [&](MM_HeapRegionDescriptorPointer descriptor) {
    return damage.attempt("a region is left out", [&] { regions.push_back(regionOf(descriptor)); });
  };
  const MM_HeapRegionManagerPointer manager = extensionsOf(jvm).heapRegionManager();
  damage.attempt("the list of regions ends early", [&] {
    forEachLinked(manager._auxRegionDescriptorList(), &MM_HeapRegionDescriptorPointer::_nextRegion,
                  add);
  });
  damage.attempt("the table of regions ends early", [&] {
    const uint64_t count = manager._tableRegionCount().as<uint32_t>();
    const UDATA stride = manager._tableDescriptorSize();
    if (count != 0 && stride < manager._regionTable().structureSize())
      throw CorruptData(manager.address(), "its descriptors are too small");
    for (uint64_t index = 0; index < count;) {
      const auto descriptor = manager._regionTable().addOffset(stride * index);
      index += descriptor._isAllocated() && add(descriptor) ? entriesIn(descriptor) : 1;
    }
  });

  std::ranges::sort(regions, {}, &VmRegion::range);
  std::vector<VmRegion> disjoint;
  for (const VmRegion& region : regions) {
    if (region.range.empty()) continue;
    if (disjoint.empty() || disjoint.back().range.end <= region.range.start) {
      disjoint.push_back(region);
    } else {
      damage.add(region.descriptor.address(), "a region is left out: it overlaps another");
    }
  }
  return disjoint;
}

std::string kindOf(const Jvm& jvm, const VmRegion& region) {
  if (region.isFree()) return "free";
  if (region.hasCells()) return "small";
  if (region.type == "SEGREGATED_LARGE") return "large";
  if (region.type == "ARRAYLET_LEAF")
    return extensionsOf(jvm).isVirtualLargeObjectHeapEnabled().value_or(false) ? "reserved"
                                                                               : "arraylet";
  if (policyOf(jvm) == Policy::balanced) return region.hasMarkMap() ? "old" : "eden";
  const bool isNew = region.descriptor._memorySubSpace()._memoryType().anyBitsIn(
      GcConstants::MEMORY_TYPE_NEW(jvm.context()));
  return isNew ? nurseryKind(jvm, region) : "tenure";
}

uint64_t cellBytesOf(const VmRegion& region) {
  const auto descriptor = MM_HeapRegionDescriptorSegregatedPointer::cast(region.descriptor);
  const uint64_t bytes = descriptor._segregatedSizeClasses()
                             .smallCellSizes()
                             .at(descriptor._sizeClass().as<uint8_t>())
                             .value();
  if (bytes == 0 || bytes % 8 != 0 || bytes > region.range.size())
    throw CorruptData(descriptor.address(), "cells of {} bytes are impossible", bytes);
  return bytes;
}

}  // namespace jddr::openj9::gc
