#include <fmt/format.h>

#include "hotspot/gc/collector.h"
#include "hotspot/gc/spaces.h"
#include "structures/hotspot/regions.h"
#include "structures/hotspot/vm.h"

namespace jddr::hotspot {
namespace {

void addShenandoahRegion(const ShenandoahHeapRegionPointer& region, std::vector<Space>& spaces) {
  using States = ShenandoahHeapRegionPointer;
  const Context& context = region.context();
  const U32 state = region._state();
  if (state == States::_empty_uncommitted(context)) return;
  Space space =
      makeSpace("regular", region.address(), {region._bottom().address(), region._end().address()},
                region._top().address());
  if (state == States::_humongous_cont(context)) {
    joinHumongous(spaces, space);
    return;
  }
  space.evacuating = state == States::_cset(context) || state == States::_pinned_cset(context);
  if (state == States::_empty_committed(context) || state == States::_trash(context)) {
    space.kind = "free";
    space.used.end = space.used.start;
  } else if (state == States::_humongous_start(context) ||
             state == States::_pinned_humongous_start(context)) {
    space.kind = "humongous";
    space.layout = Space::Layout::oneObject;
  } else if (space.evacuating || state == States::_regular(context) ||
             state == States::_pinned(context)) {
    if (space.evacuating) space.kind = "collection set";
    // Dead objects stay where they are, with classes that may be gone, and the marks that told
    // them from the living are cleared. The VM's own heap iteration traces too.
    space.layout = Space::Layout::unparsable;
  } else {
    throw CorruptData(region.address(), "its state is {}", state.value());
  }
  spaces.push_back(space);
}

}  // namespace

std::vector<Space> readShenandoahSpaces(const Context& context, Diagnostics& damage) {
  constexpr uint64_t kLeastRegionBytes = 4096;
  const auto heap = ShenandoahHeapPointer::cast(CollectedHeapPointer::instance(context));
  const uint64_t count = heap._num_regions().value();
  if (count == 0 || count > reservedHeap(context).size() / kLeastRegionBytes)
    throw CorruptData(heap.address(), "the heap claims {} regions", count);
  context.memory().bytes(heap._regions().address(), heap._num_regions().slotsToBytes().value());
  std::vector<Space> spaces;
  for (uint64_t index = 0; index < count; ++index) {
    damage.attempt(fmt::format("region {}", index),
                   [&] { addShenandoahRegion(heap._regions().at(index), spaces); });
  }
  return spaces;
}

}  // namespace jddr::hotspot
