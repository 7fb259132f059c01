#include "hotspot/gc/spaces.h"

#include <fmt/format.h>

#include "base/text.h"
#include "hotspot/gc/collector.h"

namespace jddr::hotspot {
namespace {

std::vector<Space> readCollectorSpaces(const Context& context, Diagnostics& damage) {
  switch (collectorOf(context)) {
    case Collector::serial: return readSerialSpaces(context, damage);
    case Collector::parallel: return readParallelSpaces(context, damage);
    case Collector::cms: return readCmsSpaces(context, damage);
    case Collector::g1: return readG1Spaces(context, damage);
    case Collector::shenandoah: return readShenandoahSpaces(context, damage);
    case Collector::epsilon: return readEpsilonSpaces(context, damage);
    case Collector::zgc: return readZSpaces(context, damage);
    case Collector::unknown: break;
  }
  throw Unanswerable(
      "this VM's collector is none of Serial, Parallel, CMS, G1, Shenandoah, Epsilon and ZGC, so "
      "its heap cannot be walked; 'flags' shows which it is");
}

}  // namespace

std::vector<Space> readSpaces(const Context& context, Diagnostics& damage) {
  const AddressRange reserved = reservedHeap(context);
  const bool hasFixedRange = collectorOf(context) != Collector::zgc;
  std::vector<Space> found = readCollectorSpaces(context, damage);
  std::ranges::sort(found, {}, &Space::range);
  std::vector<Space> spaces;
  spaces.reserve(found.size());
  for (const Space& space : found) {
    if (space.range.empty()) continue;
    if ((hasFixedRange && !reserved.contains(space.range)) ||
        (!spaces.empty() && space.range.start < spaces.back().range.end)) {
      damage.add(space.descriptor,
                 fmt::format("the {} region at {} overlaps another, or lies outside the heap",
                             space.kind, hex(space.range.start)));
    } else {
      spaces.push_back(space);
    }
  }
  return spaces;
}

Space makeSpace(std::string_view kind, Address descriptor, AddressRange range, Address top) {
  if (top < range.start || top > range.end || (range.start | top) % 8 != 0) {
    throw CorruptData(descriptor, "it runs from {} to {}, but its top is {}", hex(range.start),
                      hex(range.end), hex(top));
  }
  return {range, {range.start, top}, kind, descriptor};
}

void joinHumongous(std::vector<Space>& spaces, const Space& continuation) {
  if (spaces.empty() || spaces.back().layout != Space::Layout::oneObject ||
      spaces.back().range.end != continuation.range.start)
    throw CorruptData(continuation.descriptor, "it continues no humongous object");
  spaces.back().range.end = continuation.range.end;
  spaces.back().used.end = continuation.used.end;
}

}  // namespace jddr::hotspot
