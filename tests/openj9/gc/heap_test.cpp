#include <random>

#include "support/catch.h"
#include "support/openj9/plain_walker.h"
#include "support/openj9/walked_heap.h"

namespace jddr::test {
namespace {

constexpr Address kHeap = J9Heap::kBase;

TEST_CASE("the kernel agrees with a plain walk of a random heap", "[openj9][heap]") {
  StockedJ9Heap heap(GENERATE(from_range(kAllJ9Machines)));
  const AddressRange region{kHeap, kHeap + 0x10000};
  heap.addRegion(region);
  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp): the same heap on every run.
  size_t count = 0;
  Address next = region.start;
  for (; region.end - next > 512; ++count) {
    const uint64_t flags = random() % 15 << 4 | (random() % 2 == 0 ? J9Heap::kHashed : 0);
    const bool moved = random() % 4 == 0;
    const uint64_t header = flags | (moved ? J9Heap::kMoved : 0);
    const auto length = static_cast<uint32_t>(random() % 40 + 1);
    const uint64_t arrayEnd = heap.arrayHeaderBytes() + length;
    switch (random() % 4) {
      case 0: next = heap.putObject(next, heap.node | header, moved ? 32 : 24); break;
      case 1: next = heap.putObject(next, heap.leaf | header, 16); break;
      case 2: next = heap.putSpine(next, heap.longs | header, 0, moved ? 24 : 16); break;
      default:
        next = heap.putArray(next, heap.bytes | header, length,
                             alignUp(moved ? alignUp(arrayEnd, 4) + 4 : arrayEnd, 8));
    }
    if (random() % 8 == 0) next = heap.putHole(next, 8 * (random() % 5 + 1));
  }
  heap.putHole(next, region.end - next);
  const WalkedJ9Heap walked(heap);

  CHECK(walked.damage().empty());
  CHECK(walked.objects.size() == count);
  CHECK(walked.objects == walkJ9Plainly(walked.jvm, region));
}

TEST_CASE("the stale end of a thread's buffer holds no objects", "[openj9][heap]") {
  StockedJ9Heap heap(GENERATE(from_range(kAllJ9Machines)));
  heap.addRegion({kHeap, kHeap + 96});
  for (Address each = kHeap; each < kHeap + 96;) each = heap.putObject(each, heap.node, 24);
  const Record thread = heap.addThread();
  const Record local = thread.embedded("allocateThreadLocalHeap");
  SECTION("as it is") { thread.set({{"heapAlloc", kHeap + 24}, {"heapTop", kHeap + 72}}); }
  SECTION("of memory that is not zeroed") {
    thread.set({{"nonZeroHeapAlloc", kHeap + 24}, {"nonZeroHeapTop", kHeap + 72}});
  }
  SECTION("with its top lowered for sampling") {
    thread.set({{"heapAlloc", kHeap + 24}, {"heapTop", kHeap + 48}});
    local.set("realHeapTop", kHeap + 72);
  }
  SECTION("with its start hidden, as in early releases") {
    thread.set({{"heapAlloc", kHeap + 72}, {"heapTop", kHeap + 72}});
    local.set("realHeapAlloc", kHeap + 24);
  }
  const WalkedJ9Heap walked(heap);
  CHECK(walked.extents == Extents{{kHeap, kHeap + 24}, {kHeap + 72, kHeap + 96}});
  CHECK(walked.summary.usage[0].freeBytes == 48);
}

TEST_CASE("an object without a header yet is damage only if its thread was not running",
          "[openj9][heap]") {
  const bool running = GENERATE(true, false);
  StockedJ9Heap heap;
  heap.addRegion({kHeap, kHeap + 256});
  heap.putObject(kHeap, heap.node, 24);
  heap.mainThread()
      .set({{"heapAlloc", kHeap + 64},
            {"heapTop", kHeap + 256},
            {"publicFlags", running ? 0x20 : 0}})
      .embedded("allocateThreadLocalHeap")
      .set("heapBase", kHeap);
  const WalkedJ9Heap walked(heap);
  CHECK(walked.objects.size() == 1);
  CHECK(walked.work.diagnostics.complete() == running);
}

TEST_CASE("instances of an unloaded class are free space", "[openj9][heap]") {
  StockedJ9Heap heap;
  const Record gone = heap.addClass({.name = "Gone", .bytes = 40, .flags = 0x08000000});
  if (GENERATE(true, false)) {
    heap.segment().set("type", 0x80000);  // Undead: its ROM class has been freed.
    gone.set("romClass", 0x44);
  }
  heap.addRegion({kHeap, kHeap + 64});
  heap.putObject(heap.putObject(kHeap, gone, 40), heap.node, 24);
  const WalkedJ9Heap walked(heap);
  CHECK(walked.damage().empty());
  CHECK(walked.extents == Extents{{kHeap + 40, kHeap + 64}});
}

TEST_CASE("a damaged header costs one object, and is explained", "[openj9][heap]") {
  const auto [header, cause] = GENERATE(table<uint64_t, std::string>({
      {0x12345600, "expected a J9Class"},
      {0xFFFFFFFF, "a hole's tag"},
      {0x10000004, "no collection was running"},
  }));
  StockedJ9Heap heap;
  heap.addRegion({kHeap, kHeap + 240});
  for (Address each = kHeap; each < kHeap + 240;) each = heap.putObject(each, heap.node, 24);
  heap.write(kHeap + 48, header, 4);
  const WalkedJ9Heap walked(heap);
  CHECK(walked.objects.size() == 9);
  CHECK(walked.summary.usage[0].unknownBytes == 24);
  CHECK_THAT(walked.damage(), containing(cause));
}

TEST_CASE("a marked region has only its marked objects", "[openj9][heap][balanced]") {
  StockedJ9Heap heap(GENERATE(from_range(kAllJ9Machines)), J9Policy::balanced);
  heap.addRegion({kHeap, kHeap + 0x1000}, "ADDRESS_ORDERED_MARKED");
  heap.addRegion({kHeap + 0x1000, kHeap + 0x2000}, "FREE").descriptor.set("_regionsInSpan", 2);
  heap.addRegion({kHeap + 0x2000, kHeap + 0x3000}, "FREE");
  for (const uint64_t offset : {0U, 24U, 0x208U, 0xFE8U})
    heap.putObject(kHeap + offset, heap.node, 24);
  for (const uint64_t offset : {24U, 0x208U, 0xFE8U}) heap.mark(kHeap + offset);
  const WalkedJ9Heap walked(heap);

  CHECK(walked.damage().empty());
  CHECK(walked.extents == Extents{{kHeap + 24, kHeap + 48},
                                  {kHeap + 0x208, kHeap + 0x220},
                                  {kHeap + 0xFE8, kHeap + 0x1000}});
  REQUIRE(walked.jvm.heap().regions().size() == 2);
  CHECK(walked.jvm.heap().regions()[0].kind == "old");
  CHECK(walked.summary.usage[1].freeBytes == 0x2000);
}

TEST_CASE("a bump-allocated region ends at its pool's pointer", "[openj9][heap][balanced]") {
  StockedJ9Heap heap({}, J9Policy::balanced);
  heap.addRegion({kHeap, kHeap + 0x1000}, "BUMP_ALLOCATED")
      .descriptor.set("_memoryPool",
                      heap.make("MM_MemoryPoolBumpPointer", {{"_allocatePointer", kHeap + 24}}));
  heap.putObject(heap.putObject(kHeap, heap.node, 24), heap.node, 24);
  CHECK(WalkedJ9Heap(heap).extents == Extents{{kHeap, kHeap + 24}});
  Diagnostics damage;
  CHECK(heap.open()->jvm().heap().freePools(damage).at(0).entries.at(0).bytes == 0x1000 - 24);
}

TEST_CASE("on metronome an object takes a whole cell, or a span of regions",
          "[openj9][heap][metronome]") {
  StockedJ9Heap heap(GENERATE(from_range(kAllJ9Machines)), J9Policy::metronome);
  heap.addCells({kHeap, kHeap + 256}, 40);
  heap.putObject(kHeap, heap.node, 24);
  heap.putHole(kHeap + 40, 80);
  for (const uint64_t cell : {3U, 4U, 5U}) heap.putObject(kHeap + cell * 40, heap.leaf, 16);
  const Record caches = heap.make("J9VMGCSegregatedAllocationCacheEntry", {}, 4);
  caches[1].set({{"current", kHeap + 160}, {"top", kHeap + 240}});
  heap.mainThread().set("segregatedAllocationCache", caches);
  heap.addRegion({kHeap + 256, kHeap + 512}, "SEGREGATED_LARGE")
      .descriptor.set("_regionsInSpan", 2);
  const Address end = heap.putArray(kHeap + 256, heap.longs, 40, heap.arrayHeaderBytes() + 320);
  const WalkedJ9Heap walked(heap);

  CHECK(walked.damage().empty());
  CHECK(walked.extents ==
        Extents{{kHeap, kHeap + 40}, {kHeap + 120, kHeap + 160}, {kHeap + 256, end}});
  CHECK(walked.jvm.objects().objectAt(kHeap).bytes == 40);
  CHECK(walked.summary.usage[0].overheadBytes == 16);
  CHECK(walked.summary.usage[1].overheadBytes == kHeap + 768 - end);
}

TEST_CASE("a cell without a header yet is damage only if its thread was not running",
          "[openj9][heap][metronome]") {
  const bool running = GENERATE(true, false);
  StockedJ9Heap heap({}, J9Policy::metronome);
  heap.addCells({kHeap, kHeap + 240}, 40);
  heap.putHole(kHeap, 240);
  const Record caches = heap.make("J9VMGCSegregatedAllocationCacheEntry", {}, 4);
  caches[1].set({{"current", kHeap + 40}, {"top", kHeap + 240}});
  heap.mainThread().set(
      {{"segregatedAllocationCache", caches}, {"publicFlags", running ? 0x20 : 0}});
  const WalkedJ9Heap walked(heap);
  CHECK(walked.objects.empty());
  CHECK(walked.work.diagnostics.complete() == running);
}

TEST_CASE("a dump taken during compaction says that it may be wrong", "[openj9][heap]") {
  StockedJ9Heap heap;
  heap.beginCollection();
  heap.mainThread().set("omrVMThread", heap.make("OMR_VMThread", {{"vmState", 0x20004}}));
  CHECK_THAT(WalkedJ9Heap(heap).damage(), containing("compacting"));
}

TEST_CASE("a collection that waits behind the dump has not begun", "[openj9][heap]") {
  const bool isQueued = GENERATE(false, true);
  StockedJ9Heap heap;
  const Record collector = heap.make("OMR_VMThread", {{"vmState", 0x20004}});
  heap.extensions().set("gcExclusiveAccessThreadId", collector);
  heap.mainThread().set({{"omrVMThread", collector}, {"publicFlags", isQueued ? 0x8000'0001 : 0U}});
  CHECK(WalkedJ9Heap(heap).work.diagnostics.complete() == isQueued);
}

}  // namespace
}  // namespace jddr::test
