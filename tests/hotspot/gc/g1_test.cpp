#include "hotspot/gc/walks.h"

namespace jddr::test::hotspot {

TEST_CASE("G1's regions are told apart, and those of a humongous object are joined",
          "[hotspot][gc]") {
  HotSpotVm vm(GENERATE(from_range(allVmOptions())));
  G1Heap heap(vm);
  const Address bytes = vm.classNamed("[B");
  vm.allocate(heap.add(G1Heap::kEden), bytes, 10);
  heap.add(G1Heap::kFree);
  Area& humongous = heap.add(G1Heap::kStartsHumongous, 3);
  vm.allocate(humongous, bytes, 150'000);
  const Address filler = vm.allocate(humongous, vm.classNamed("[I"), 8);
  vm.allocate(heap.add(G1Heap::kSurvivor), bytes, 20);
  const auto opened = heap.open();

  CHECK(walk(*opened).objects == allBut(vm, {filler}));
  std::vector<std::string> kinds;
  for (const Region& region : opened->jvm->heap().regions()) kinds.push_back(region.kind);
  CHECK(kinds == std::vector<std::string>{"old", "eden", "free", "humongous", "survivor"});
  CHECK(opened->jvm->heap().regions()[3].range == humongous.range);
}

TEST_CASE("a humongous object with no class is unfinished only while a thread is in the VM",
          "[hotspot][gc]") {
  constexpr int kInVm = 6, kInJava = 8;
  const int state = GENERATE_COPY(kInVm, kInJava);
  HotSpotVm vm({});
  G1Heap heap(vm);
  Area& eden = heap.add(G1Heap::kEden);
  vm.addThread({eden.top, eden.top + 1024}, eden.top, state);
  eden.top += 1024;
  const Address array =
      vm.allocate(heap.add(G1Heap::kStartsHumongous, 3), vm.classNamed("[B"), 150'000);
  vm.image.writeWord(array + 8, 0);
  const auto opened = heap.open();

  const auto walked = walk(*opened);

  CHECK(walked.objects == allBut(vm, {array}));
  CHECK(walked.diagnostics.complete() == (state == kInVm));
}

TEST_CASE("G1's last marks step over dead objects, whose classes may be gone", "[hotspot][gc]") {
  HotSpotVm vm(GENERATE(from_range(allVmOptions())));
  G1Heap heap(vm);
  const Address longs = vm.classNamed("[J");
  heap.add(G1Heap::kFree);
  Area& old = heap.add(G1Heap::kOld);
  std::vector<Address> live;
  std::vector<Address> dead;
  for (uint32_t i = 0; i < 60; ++i)
    (i % 3 == 1 ? live : dead).push_back(vm.allocate(old, longs, i == 30 ? 1500 : i));
  vm.image.writeBytes(dead[4], "an unloaded class");
  heap.mark(old, live);
  vm.allocate(old, longs, 5);  // Promoted since then.

  const Walked walked = walk(*heap.open());

  CHECK(walked.objects == allBut(vm, dead));
  CHECK(walked.diagnostics.empty());
}

TEST_CASE("stale objects in the buffers that G1 is copying into do not count", "[hotspot][gc]") {
  HotSpotVm vm(GENERATE(from_range(allVmOptions())));
  G1Heap heap(vm);
  const Address node = vm.defineClass("Node", {{"next", "LNode;"}});
  Area& eden = heap.add(G1Heap::kEden);
  Area& survivor = heap.add(G1Heap::kSurvivor);
  const Address original = vm.allocate(eden, node);
  const Address copy = vm.allocate(survivor, node);
  const Address stale = vm.allocate(survivor, node);
  vm.setReference(copy + vm.offsetOf(node, "next"), vm.allocate(survivor, node));
  vm.image.writeWord(original, copy | 3);
  vm.addRoot(original);

  const Walked walked = walk(*heap.open(true));

  CHECK(walked.objects == allBut(vm, {original, stale}));
  CHECK(walked.diagnostics.complete());
}

}  // namespace jddr::test::hotspot
