#include <random>

#include "hotspot/gc/walks.h"

namespace jddr::test::hotspot {
namespace {

constexpr int kInVm = 6;
constexpr int kInJava = 8;
constexpr int kBlocked = 10;

Address defineNode(HotSpotVm& vm) {
  return vm.defineClass("Node", {{"next", "LNode;"}, {"weight", "J"}});
}

}  // namespace

TEST_CASE("the kernel finds what was allocated, as the plain walker does", "[hotspot][gc]") {
  HotSpotVm vm(GENERATE(from_range(allVmOptions())));
  GenerationalHeap heap(vm);
  const std::array classes = {defineNode(vm), vm.classNamed("java/lang/Object"),
                              vm.classNamed("[B"), vm.classNamed("[J"),
                              vm.classNamed("[Ljava/lang/Object;")};
  std::mt19937 random(1);
  for (int i = 0; i < 2000; ++i)
    vm.allocate(i % 20 == 0 ? heap.from : heap.eden, classes[random() % classes.size()],
                static_cast<uint32_t>(random() % 40));
  const auto opened = heap.open();

  const Walked walked = walk(*opened);

  Allocations plain;
  for (const Area& area : {heap.old, heap.from, heap.eden}) {
    const Allocations objects = walkPlainly(opened->jvm->context(), {area.range.start, area.top});
    plain.insert(plain.end(), objects.begin(), objects.end());
  }
  CHECK(walked.objects == allBut(vm));
  CHECK(walked.objects == plain);
  CHECK(walked.diagnostics.empty());
}

TEST_CASE("stale objects in an open buffer, up to the end of its reserve, do not count",
          "[hotspot][gc]") {
  HotSpotVm vm(GENERATE(from_range(allVmOptions())));
  GenerationalHeap heap(vm);
  const Address node = defineNode(vm);
  const Address start = vm.allocate(heap.eden, node);
  const Address top = heap.eden.top;
  std::vector<Address> stale;
  while (heap.eden.top < top + 2000) stale.push_back(vm.allocate(heap.eden, node));
  vm.addThread({start, heap.eden.top}, top, kBlocked);
  vm.addThread({}, 0, kInVm);
  vm.allocate(heap.eden, node);

  const Walked walked = walk(*heap.open());

  CHECK(walked.objects == allBut(vm, stale));
  CHECK(walked.diagnostics.empty());
}

TEST_CASE("an object with no header yet is damage only if its thread is not running",
          "[hotspot][gc]") {
  const int state = GENERATE(kInJava, kBlocked);
  HotSpotVm vm({});
  GenerationalHeap heap(vm);
  const Address start = vm.allocate(heap.eden, defineNode(vm));
  const Address top = heap.eden.top + 4000;
  heap.eden.top = top + 1000;
  vm.addThread({start, heap.eden.top}, top, state);

  const Walked walked = walk(*heap.open());

  CHECK(walked.objects == allBut(vm));
  CHECK(walked.unknownBytes == (state == kInJava ? 0 : 4000));
  CHECK(walked.diagnostics.complete() == (state == kInJava));
}

TEST_CASE("eden is traced while a thread is between two buffers", "[hotspot][gc]") {
  HotSpotVm vm({});
  GenerationalHeap heap(vm);
  const Address node = defineNode(vm);
  const Address stale = vm.allocate(heap.eden, node);
  vm.addRoot(vm.allocate(heap.eden, node));
  vm.tables.set(vm.addThread({}, 0, kInVm), "Thread::_allocated_bytes", 1 << 30);

  const Walked walked = walk(*heap.open());

  CHECK(walked.objects == allBut(vm, {stale}));
  CHECK(walked.diagnostics.complete());
  REQUIRE(walked.diagnostics.size() == 1);
  CHECK_THAT(walked.diagnostics[0].message, containing("only reachable objects"));
}

TEST_CASE("fillers are free space, and the program's int arrays are not", "[hotspot][gc]") {
  HotSpotVm vm(GENERATE(from_range(allVmOptions())));
  GenerationalHeap heap(vm);
  const Address ints = vm.classNamed("[I");
  const Address node = defineNode(vm);
  std::vector<Address> fillers = {vm.allocate(
      heap.eden, vm.options.older ? ints : vm.classNamed("[Ljdk/internal/vm/FillerElement;"), 500)};
  if (!vm.options.older)
    fillers.push_back(vm.allocate(heap.eden, vm.classNamed("jdk/internal/vm/FillerObject")));
  const Address holder = vm.allocate(heap.old, node);
  vm.setReference(holder + vm.offsetOf(node, "next"), vm.allocate(heap.eden, ints, 500));
  vm.addRoot(vm.allocate(heap.eden, ints, 500));
  vm.setMark(vm.allocate(heap.from, ints, 500), ints, HotSpotVm::kUnlocked | 1 << 3);
  vm.allocate(heap.eden, ints, 3);

  CHECK(walk(*heap.open()).objects == allBut(vm, fillers));
}

TEST_CASE("the filler array of 19 to 22, which is not named as one, is free space",
          "[hotspot][gc]") {
  HotSpotVm vm({.earlyFillerName = true});
  GenerationalHeap heap(vm);
  const Address filler =
      vm.allocate(heap.eden, vm.classNamed("Ljdk/internal/vm/FillerArray;"), 500);
  vm.allocate(heap.eden, vm.classNamed("[I"), 3);

  const Walked walked = walk(*heap.open());

  CHECK(walked.objects == allBut(vm, {filler}));
  CHECK(walked.diagnostics.empty());
}

TEST_CASE("an object that a collection has copied counts once, at its copy", "[hotspot][gc]") {
  HotSpotVm vm(GENERATE(from_range(allVmOptions())));
  GenerationalHeap heap(vm);
  const Address klass = GENERATE(true, false) ? defineNode(vm) : vm.classNamed("[J");
  const Address original = vm.allocate(heap.eden, klass, 9);
  vm.allocate(heap.eden, klass, 2);
  const Address copy = vm.allocate(heap.to, klass, 9);
  vm.image.writeWord(original, copy | 3);
  vm.addRoot(original);
  const auto opened = heap.open(true);

  CHECK(walk(*opened).objects == allBut(vm, {original}));
  CHECK(opened->jvm->objects().objectAt(original).address == copy);
  uint64_t slot = vm.encode(original);
  opened->jvm->objects().decodeSlots({&slot, 1});
  CHECK(slot == copy);
}

TEST_CASE("an object that is about to be slid counts where it is, and the answer says so",
          "[hotspot][gc]") {
  HotSpotVm vm({.older = true});
  GenerationalHeap heap(vm);
  const Address node = defineNode(vm);
  const Address dead = vm.allocate(heap.eden, node);
  vm.image.writeWord(vm.allocate(heap.eden, node), dead | 3);
  vm.image.writeWord(vm.allocate(heap.eden, node), 3);

  const Walked walked = walk(*heap.open(true));

  CHECK(walked.objects == allBut(vm));
  REQUIRE_FALSE(walked.diagnostics.complete());
  CHECK_THAT(walked.diagnostics[0].message, containing("compacting"));
}

TEST_CASE("the free chunks of CMS are stepped over and listed", "[hotspot][gc]") {
  HotSpotVm vm({.target = GENERATE(kLittle64, kBig64),
                .older = true,
                .compressedOops = GENERATE(true, false)});
  GenerationalHeap heap(vm, true);
  const Address node = defineNode(vm);
  const Address first = heap.old.top;
  heap.addFreeChunk(48);
  vm.allocate(heap.old, node);
  // An object gets at least the room of a chunk.
  vm.allocate(heap.old, vm.classNamed("java/lang/Object"));
  const Address last = heap.old.top += 8;
  heap.addFreeChunk(heap.old.range.end - last);
  const auto opened = heap.open();

  CHECK(walk(*opened).objects == allBut(vm));
  Diagnostics diagnostics;
  CHECK(opened->jvm->heap().freePools(diagnostics).at(0).entries ==
        std::vector<FreeEntry>{{first, 48}, {last, heap.old.range.end - last}});
}

TEST_CASE("a space with an impossible top is reported, and the others are walked",
          "[hotspot][gc]") {
  HotSpotVm vm({});
  GenerationalHeap heap(vm);
  vm.allocate(heap.eden, defineNode(vm));
  heap.from.top = 0x10;

  const Walked walked = walk(*heap.open());

  CHECK(walked.objects == allBut(vm));
  REQUIRE(walked.diagnostics.size() == 1);
  CHECK_THAT(walked.diagnostics[0].message, containing("the survivor space"));
}

TEST_CASE("a collector that is not known is refused", "[hotspot][gc]") {
  HotSpotVm vm({});
  vm.makeHeap("CollectedHeap", "UseTomorrowsGC");
  const auto opened = vm.open();

  CHECK(opened->jvm->info().collector == "unknown");
  CHECK_THROWS_WITH(opened->jvm->heap(), containing("cannot be walked"));
}

TEST_CASE("the checker finds impossible mark words and a lost mirror", "[hotspot][gc]") {
  HotSpotVm vm({.older = true});
  GenerationalHeap heap(vm);
  const Address node = defineNode(vm);
  const Address object = vm.allocate(heap.eden, node);
  const auto [mark, complaint] =
      GENERATE(table<uint64_t, std::string>({{0x4141414141414141, "above its hash"},
                                             {0, "is 0"},
                                             {3, "collector's tag"},
                                             {0x7002, "no lock"}}));
  vm.image.writeWord(object, mark);
  const auto opened = heap.open();
  const HeapChecker& checker = opened->jvm->heap().checker();
  std::vector<Problem> problems;

  checker.checkObjects(
      std::array{HeapObject{vm.mirrorOf(node), 8, 0, 0}, HeapObject{object, 8, 0, 0}}, problems);
  checker.checkTables([&](Address each) { return each != vm.mirrorOf(node); }, problems);

  REQUIRE(problems.size() == 2);
  CHECK(problems[0].address == object);
  CHECK_THAT(problems[0].message, containing(complaint));
  CHECK_THAT(problems[1].message, containing("Class object of Node"));
}

}  // namespace jddr::test::hotspot
