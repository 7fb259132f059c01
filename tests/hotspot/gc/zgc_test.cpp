#include "hotspot/gc/walks.h"

namespace jddr::test::hotspot {
namespace {

constexpr Target kAArch64{Architecture::aarch64, 8, std::endian::little};

VmOptions zgcOn(Target target) {
  return {.target = target, .compressedOops = false, .heapStart = ZHeap::kHeapStart};
}

}  // namespace

TEST_CASE("a ZGC reference is looked up in the relocation that it has missed", "[hotspot][gc]") {
  HotSpotVm vm(zgcOn(GENERATE(kLittle64, kAArch64)));
  ZHeap heap(vm);
  const Address young = vm.allocate(heap.page, vm.classNamed("[B"));
  const Address old = vm.allocate(heap.page, vm.classNamed("[B"));
  const Address youngWas = heap.pretendMoved(ZHeap::kYoung, young);
  const Address oldWas = heap.pretendMoved(ZHeap::kOld, old);
  const auto opened = heap.open();
  const ObjectModel& objects = opened->jvm->objects();

  CHECK(objects.decodeHandle(heap.color(0, true)) == 0);
  CHECK(objects.decodeHandle(heap.color(young)) == young);
  CHECK(objects.decodeHandle(heap.color(young, true, true)) == young);
  CHECK(objects.decodeHandle(heap.color(youngWas, true)) == young);
  CHECK(objects.decodeHandle(heap.color(oldWas, false, true)) == old);
  CHECK(objects.decodeHandle(heap.color(youngWas, true, true)) == young);
  CHECK(objects.decodeHandle(heap.color(oldWas, true, true)) == old);
  // A good reference to the same place is to a newer object.
  CHECK(objects.decodeHandle(heap.color(youngWas)) == youngWas);
  CHECK(objects.decodeHandle(youngWas) == young);
  CHECK(opened->jvm->info().collectorMode == "generational");
}

TEST_CASE("ZGC's objects are those that roots, statics and elements lead to", "[hotspot][gc]") {
  HotSpotVm vm(zgcOn(kLittle64));
  ZHeap heap(vm);
  const Address node = vm.defineClass("Node", {{"all", "[LNode;", true}, {"next", "LNode;"}});
  const Address array = vm.allocate(heap.page, vm.defineArrayOf(node), 3000);
  vm.image.writeWord(vm.mirrorOf(node) + vm.offsetOf(node, "all"), heap.color(array));
  std::vector<Address> stale;
  for (uint64_t i = 0; i < 3000; i += 7) {
    stale.push_back(vm.allocate(heap.page, node));
    const Address moved = heap.pretendMoved(ZHeap::kYoung, vm.allocate(heap.page, node));
    vm.image.writeWord(array + vm.arrayBase(8) + 8 * i, heap.color(moved, true));
  }
  const Address root = vm.allocate(heap.page, node);
  vm.addRoot(root);
  const bool damaged = GENERATE(false, true);
  vm.image.writeWord(root + vm.offsetOf(node, "next"), heap.color(damaged ? root + 8 : root));

  const Walked walked = walk(*heap.open());

  CHECK(walked.objects == allBut(vm, stale));
  CHECK(walked.diagnostics.complete() == !damaged);
  if (damaged)
    CHECK_THAT(walked.diagnostics[0].message, containing("1 reference cannot be followed"));
}

TEST_CASE("a graph so tangled that objects are deferred is traced whole", "[hotspot][gc]") {
  HotSpotVm vm(zgcOn(kLittle64));
  ZHeap heap(vm);
  const Address arrays = vm.classNamed("[Ljava/lang/Object;");
  constexpr uint64_t kCount = 12'007;
  std::vector<Address> objects;
  std::vector<Address> stale;
  for (uint64_t i = 0; i < kCount; ++i) {
    objects.push_back(vm.allocate(heap.page, arrays, 3));
    if (i % 5 == 0) stale.push_back(vm.allocate(heap.page, arrays));
  }
  // The first reference alone makes one cycle through them all.
  for (uint64_t i = 0; i < kCount; ++i) {
    Address slot = objects[i] + vm.arrayBase(8);
    for (const uint64_t target : {i + 5003, i * i, i * 77}) {
      vm.image.writeWord(slot, heap.color(objects[target % kCount]));
      slot += 8;
    }
  }
  vm.addRoot(objects[2]);

  const Walked walked = walk(*heap.open());

  CHECK(walked.objects == allBut(vm, stale));
  CHECK(walked.diagnostics.empty());
}

}  // namespace jddr::test::hotspot
