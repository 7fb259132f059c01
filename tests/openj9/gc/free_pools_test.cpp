#include "support/catch.h"
#include "support/openj9/walked_heap.h"

namespace jddr::test {
namespace {

constexpr Address kPool = J9Heap::kBase;
using Entries = std::vector<FreeEntry>;

std::vector<FreePool> poolsOf(J9Heap& heap, Diagnostics& damage) {
  return heap.open()->jvm().heap().freePools(damage);
}

TEST_CASE("a free list gives its entries, counters and hints", "[openj9][freelist]") {
  J9Heap heap(GENERATE(from_range(kAllJ9Machines)));
  const Record pool = heap.addRegion({kPool, kPool + 0x1000}).pool;
  heap.putFreeList(pool, {{kPool, kPool + 64}, {kPool + 0x400, kPool + 0x1000}});
  pool.set({{"_darkMatterBytes", 48},
            {"_hintActive",
             heap.make("J9ModronAllocateHint", {{"size", 64}, {"heapFreeHeader", kPool}})}});
  Diagnostics damage;
  const auto pools = poolsOf(heap, damage);

  REQUIRE(pools.size() == 1);
  CHECK(pools[0].entries == Entries{{kPool, 64}, {kPool + 0x400, 0xC00}});
  CHECK(pools[0].countedBytes == 0xC40U);
  CHECK(pools[0].darkMatterBytes == 48U);
  CHECK(pools[0].hints == Entries{{kPool, 64}});
  CHECK(damage.empty());
}

TEST_CASE("a large-object area and a split pool give a list each", "[openj9][freelist]") {
  J9Heap heap;
  const J9Heap::Region region = heap.addRegion({kPool, kPool + 0x1000});
  heap.putFreeList(region.pool, {{kPool + 0x800, kPool + 0x1000}});
  const Record lists = heap.make("J9ModronFreeList", {}, 2);
  lists[1].set({{"_freeList", kPool}, {"_freeSize", 32}, {"_freeCount", 1}});
  heap.putHole(kPool, 32);
  const Record small =
      heap.make("MM_MemoryPoolSplitAddressOrderedListBase", {{"_referenceHeapFreeList", lists},
                                                             {"_heapFreeLists", lists},
                                                             {"_heapFreeListCount", 2},
                                                             {"_next", region.pool}});
  region.subSpace.set("_memoryPool",
                      heap.make("MM_MemoryPoolLargeObjects",
                                {{"_children", small}, {"_memoryPoolLargeObjects", region.pool}}));
  Diagnostics damage;
  const auto pools = poolsOf(heap, damage);

  REQUIRE(pools.size() == 3);
  CHECK(pools[1].name == "tenure SOA list 1");
  CHECK(pools[1].entries == Entries{{kPool, 32}});
  CHECK(pools[2].name == "tenure LOA");
}

TEST_CASE("a free list with a cycle keeps its entries and names the bad link",
          "[openj9][freelist]") {
  J9Heap heap;
  heap.putFreeList(heap.addRegion({kPool, kPool + 0x1000}).pool,
                   {{kPool, kPool + 64}, {kPool + 0x400, kPool + 0x420}});
  heap.putHole(kPool + 0x400, 32, kPool);
  Diagnostics damage;
  CHECK(poolsOf(heap, damage).at(0).entries == Entries{{kPool, 64}, {kPool + 0x400, 32}});
  REQUIRE(damage.size() == 1);
  CHECK(damage[0].address == kPool + 0x400);
}

TEST_CASE("metronome's free cells are in no order, and free regions count", "[openj9][freelist]") {
  J9Heap heap({}, J9Policy::metronome);
  heap.addCells({kPool, kPool + 0x100}, 32)
      .pool.set({{"_freeListHead", kPool + 0x80},
                 {"_heapCurrent", kPool + 0xC0},
                 {"_heapTop", kPool + 0x100}});
  heap.putHole(kPool + 0x80, 32, kPool);
  heap.putHole(kPool, 64);
  heap.addRegion({kPool + 0x100, kPool + 0x200}, "FREE");
  Diagnostics damage;
  const auto pools = poolsOf(heap, damage);
  REQUIRE(pools.size() == 2);
  CHECK(pools[0].entries == Entries{{kPool + 0xC0, 64}, {kPool + 0x80, 32}, {kPool, 64}});
  CHECK(pools[1].entries == Entries{{kPool + 0x100, 0x100}});
}

}  // namespace
}  // namespace jddr::test
