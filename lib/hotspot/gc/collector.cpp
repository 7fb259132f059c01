#include "hotspot/gc/collector.h"

#include <array>

#include "hotspot/flags.h"
#include "structures/hotspot/vm.h"

namespace jddr::hotspot {
namespace {

struct CollectorOption {
  std::string_view flag;
  Collector collector;
  std::string_view name;
};

constexpr std::array<CollectorOption, 7> kCollectorOptions = {{
    {"UseG1GC", Collector::g1, "g1"},
    {"UseSerialGC", Collector::serial, "serial"},
    {"UseParallelGC", Collector::parallel, "parallel"},
    {"UseConcMarkSweepGC", Collector::cms, "cms"},
    {"UseZGC", Collector::zgc, "zgc"},
    {"UseShenandoahGC", Collector::shenandoah, "shenandoah"},
    {"UseEpsilonGC", Collector::epsilon, "epsilon"},
}};

}  // namespace

Collector collectorOf(const Context& context) {
  for (const CollectorOption& option : kCollectorOptions)
    if (flagIsOn(context, option.flag)) return option.collector;
  // 8, which still has UseParNewGC, sets no flag when it falls back to Serial.
  return flagValue(context, "UseParNewGC") ? Collector::serial : Collector::unknown;
}

std::string_view nameOf(Collector collector) {
  const auto* option = std::ranges::find(kCollectorOptions, collector, &CollectorOption::collector);
  return option == kCollectorOptions.end() ? "unknown" : option->name;
}

bool isGenerationalZ(const Context& context) {
  // 21 has both kinds and a flag to choose; 24 dropped the flag with the older kind.
  if (const auto chosen = flagValue(context, "ZGenerational")) return *chosen != 0;
  return flagValue(context, "ZCollectionIntervalMinor").has_value();
}

bool isInCollectionPause(const Context& context) {
  const CollectedHeapPointer heap = CollectedHeapPointer::instance(context);
  const U8 active = heap.isNull() ? U8() : U8Pointer::cast(heap._is_stw_gc_activeEA()).at(0);
  if (active > 1) throw CorruptData(heap.address(), "the heap's own structure is overwritten");
  return active == 1;
}

AddressRange reservedHeap(const Context& context) {
  const CollectedHeapPointer heap = CollectedHeapPointer::instance(context);
  if (heap.isNull()) throw Unanswerable("the VM was dumped before it had made its heap");
  return heap._reserved()._start().extent(heap._reserved()._word_size().slotsToBytes());
}

}  // namespace jddr::hotspot
