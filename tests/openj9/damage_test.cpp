// One defect each that leaves every read possible, so that only a cross-check can see it.
#include "openj9/containers/containers.h"
#include "openj9/gc/collector.h"
#include "openj9/vm.h"
#include "support/catch.h"
#include "support/openj9/walked_heap.h"

namespace jddr::openj9 {

TEST_CASE("a pool or a table with fewer elements than it counts is damaged", "[openj9][damage]") {
  test::J9Vm vm(GENERATE(from_range(test::kAllJ9Machines)));
  const test::Record pool = vm.makePool(24, 0).first;
  const uint64_t counted = GENERATE(1U, 2U);
  pool.set("puddleList", vm.make("J9PoolPuddleList", {{"numElements", counted}}));
  const test::Record table = vm.makeHashTable(8, 3).first;
  table.set("numberOfNodes", 3 + counted);
  const auto session = vm.open();
  const Context& context = session->jvm().context();
  Diagnostics damage;

  damage.attempt("pool", [&] { forEachInPool({context, pool}, [](VoidPointer) {}); });
  damage.attempt("table", [&] { forEachInHashTable({context, table}, [](VoidPointer) {}); });

  // One may be on its way in or out.
  CHECK(damage.size() == (counted == 1 ? 0 : 2));
}

TEST_CASE("a list of class segments that is cut short is reported", "[openj9][damage]") {
  test::J9Vm vm;
  vm.define("J9MemorySegmentList", "J9Pool* segmentPool");
  const test::Record list =
      vm.make("J9MemorySegmentList",
              {{"nextSegment", vm.segment()}, {"segmentPool", vm.makePool(8, 5).first}});
  vm.javaVm().set("classMemorySegments", list);

  CHECK_THAT(test::WalkedJ9Heap(vm).damage(),
             test::containing("it has 1 of the 5 that the VM counts"));
}

TEST_CASE("a class that its segment has lost is missed in the ring of classes",
          "[openj9][damage]") {
  test::J9Vm vm;
  vm.define("J9Class", "J9Class* subclassTraversalLink");
  const test::Record kept = vm.addClass({.name = "Kept"});
  kept.set("subclassTraversalLink", vm.addClass({.name = "Lost"}));
  vm.segment().set("heapBase", vm.makeWords({0}));

  CHECK_THAT(test::WalkedJ9Heap(vm).damage(), test::containing("list of classes is cut short"));
}

TEST_CASE("a class without its loader or superclass is named", "[openj9][damage]") {
  test::J9Vm vm;
  const auto [field, message] = GENERATE(
      table<std::string, std::string>({{"classLoader", "Victim has lost its loader"},
                                       {"classDepthAndFlags", "Victim has lost its superclass"}}));
  vm.addClass({.name = "Victim"}).set(field, 0);

  CHECK_THAT(test::WalkedJ9Heap(vm).damage(), test::containing(message));
}

TEST_CASE("a VM without a main thread is damaged, not idle", "[openj9][damage]") {
  test::J9Vm vm;
  vm.javaVm().set("mainThread", 0);
  const auto session = vm.open();

  CHECK_THROWS_AS(forEachVmThread(javaVm(session->jvm()), [](J9VMThreadPointer) {}), CorruptData);
}

TEST_CASE("extents wrap in a 32-bit VM", "[openj9][damage]") {
  test::J9Heap vm({GENERATE(test::kLittle32, test::kBig32), false}, test::J9Policy::gencon);
  vm.extensions().set({{"_tenureBase", 0xFFFF'0000}, {"_tenureSize", 0x2'0000}});
  vm.addRegion({test::J9Heap::kBase, test::J9Heap::kBase + 0x1'0000})
      .descriptor.set("_regionsInSpan", 0x1'0001);
  const test::WalkedJ9Heap walked(vm);

  CHECK(gc::tenureRange(walked.jvm) == AddressRange{0xFFFF'0000, 0x1'0000});
  CHECK_THAT(walked.damage(), test::containing("its bounds are impossible"));
}

}  // namespace jddr::openj9
