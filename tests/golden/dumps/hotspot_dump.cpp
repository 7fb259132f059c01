#include "golden/dumps/golden_dump.h"
#include "support/hotspot/collectors.h"

namespace jddr::test {
namespace {

using HotSpotNames = std::map<std::string, Address>;

void fillHotSpotHeap(hotspot::HotSpotVm& vm, hotspot::Area& area, HotSpotNames& named) {
  const Address node = named["nodeClass"] = vm.defineClass(
      "shop/Node", {{"next", "Lshop/Node;"}, {"weight", "J"}, {"data", "[B"}, {"made", "I", true}});
  const Address leaf = vm.defineClass("shop/Leaf", {{"ripe", "Z"}}, node);
  Address head = named["leaf"] = vm.allocate(area, leaf);
  for (uint32_t weight = 1; weight <= 3; ++weight) {
    const Address added = vm.allocate(area, node);
    named["bytes"] = vm.allocate(area, vm.classNamed("[B"), 1000 * weight);
    vm.setReference(added + vm.offsetOf(node, "next"), head);
    vm.setReference(added + vm.offsetOf(node, "data"), named["bytes"]);
    vm.image.write(added + vm.offsetOf(node, "weight"), weight, 8);
    head = added;
  }
  vm.addRoot(named["node"] = head);
  named["dead"] = vm.allocate(area, vm.defineArrayOf(node), 4);
  vm.addFlag("MaxHeapSize", "uintx", 64 << 20, 1);
  vm.addFlag("ErrorFile", "ccstr", vm.image.allocateText("/private/errors.log"), 1);
}

std::unique_ptr<hotspot::OpenedVm> openGoldenHotSpot(bool older, HotSpotNames& named) {
  hotspot::HotSpotVm vm({.older = older});
  if (older) {
    hotspot::GenerationalHeap heap(vm, true);
    fillHotSpotHeap(vm, heap.eden, named);
    heap.addFreeChunk(heap.old.range.end - heap.old.top);
    return heap.open();
  }
  hotspot::G1Heap heap(vm);
  fillHotSpotHeap(vm, heap.add(hotspot::G1Heap::kEden), named);
  heap.add(hotspot::G1Heap::kFree);
  vm.allocate(heap.add(hotspot::G1Heap::kStartsHumongous, 2), vm.classNamed("[B"), 100'000);
  return heap.open();
}

}  // namespace

GoldenDump hotSpotDump(bool older) {
  GoldenDump golden;
  // The Jvm reads the memory that the OpenedVm keeps.
  const auto kept = std::make_shared<std::unique_ptr<hotspot::OpenedVm>>(
      openGoldenHotSpot(older, golden.addresses));
  golden.open = [older, kept] {
    HotSpotNames same;
    hotspot::OpenedVm& opened = *(*kept = openGoldenHotSpot(older, same));
    return std::make_unique<Session>(opened.loaded.dump,
                                     [&](const AddressSpace&) { return std::move(opened.jvm); });
  };
  return golden;
}

}  // namespace jddr::test
