#include <fmt/format.h>

#include "hotspot/gc/collector.h"
#include "hotspot/gc/g1/marking.h"
#include "hotspot/gc/g1/region_types.h"
#include "hotspot/gc/spaces.h"
#include "structures/hotspot/vm.h"

namespace jddr::hotspot {
namespace {

std::vector<G1Region> listG1Regions(const Context& context, Diagnostics& damage) {
  const auto heap = G1CollectedHeapPointer::cast(CollectedHeapPointer::instance(context));
  const G1HeapRegionTablePointer table = heap._hrm()._regions();
  const uint32_t count = table._length().as<uint32_t>();
  context.memory().bytes(table._base().address(), table._length().slotsToBytes().value());
  const AddressRange reserved = reservedHeap(context);
  if (count == 0 || reserved.size() % count != 0 || !std::has_single_bit(reserved.size() / count))
    throw CorruptData(table.address(), "{} regions do not make up the heap", count);
  const uint64_t regionBytes = reserved.size() / count;
  std::vector<G1Region> regions;
  regions.reserve(count);
  for (uint32_t index = 0; index < count; ++index) {
    const G1HeapRegionPointer region = table._base().at(index);
    if (region.isNull()) continue;
    damage.attempt(fmt::format("region {}", index), [&] {
      const AddressRange range{region._bottom().address(), region._end().address()};
      if (range.start != reserved.start + index * regionBytes || range.size() % regionBytes != 0)
        throw CorruptData(region.address(), "it is not where the table of regions has it");
      const Bytes bytes = context.memory().bytes(region.address(), region.structureSize());
      regions.push_back(
          {index, bytes, makeSpace("used", region.address(), range, region._top().address())});
    });
  }
  if (damage.complete() && regions.size() < heap._hrm()._num_committed().value_or(1))
    damage.add(table.address(), "G1's table has lost some of its regions");
  return regions;
}

}  // namespace

std::vector<Space> readG1Spaces(const Context& context, Diagnostics& damage) {
  const std::vector<G1Region> regions = listG1Regions(context, damage);
  const G1RegionTypes types(context, regions);
  const G1Marking marking(context, regions, types.endOffset());
  std::vector<Space> spaces;
  spaces.reserve(regions.size());
  for (const G1Region& region : regions) {
    damage.attempt(fmt::format("region {}", region.index), [&] {
      Space space = region.space;
      // In 8 the first region of a humongous object is stretched over the others.
      if (!spaces.empty() && spaces.back().layout == Space::Layout::oneObject &&
          spaces.back().range.contains(space.range))
        return;
      const G1RegionType type = types.of(region);
      if (type == G1RegionType::continuesHumongous) {
        joinHumongous(spaces, space);
        return;
      }
      space.kind = nameOf(type);
      if (type == G1RegionType::free && !space.used.empty())
        throw CorruptData(space.descriptor, "it is free, yet its top is above its bottom");
      if (type == G1RegionType::startsHumongous) space.layout = Space::Layout::oneObject;
      if (type == G1RegionType::old || type == G1RegionType::collectedArchive)
        space.marks = marking.marksOf(region);
      spaces.push_back(space);
    });
  }
  return spaces;
}

}  // namespace jddr::hotspot
