#include "support/catch.h"
#include "support/openj9/walked_heap.h"

namespace jddr::test {
namespace {

constexpr Address kObject = J9Heap::kBase;
constexpr Address kLeaves = kObject + 0x1000;
constexpr uint64_t kLeafBytes = 0x400;

ObjectHeader headerAt(J9Vm& vm, Address address) {
  const auto session = vm.open();
  const ObjectModel& model = session->jvm().objects();
  return model.header(model.objectAt(address));
}

Extents dataAt(const WalkedJ9Heap& walked, Address address) {
  Extents chunks;
  walked.jvm.objects().arrayData(walked.jvm.objects().objectAt(address), chunks);
  return chunks;
}

TEST_CASE("an unmoved object's hash is MurmurHash3 of its address", "[openj9][objects]") {
  StockedJ9Heap heap(GENERATE(from_range(kAllJ9Machines)));
  heap.putObject(kObject, heap.node | J9Heap::kHashed, 24);
  const Record salts = heap.make("J9IdentityHashData", {{"hashData1", kObject - 0x100},
                                                        {"hashData2", kObject + 0x100},
                                                        {"hashData3", 8},
                                                        {"hashSaltPolicy", 1}});
  heap.write(salts.addressOf("hashSaltTable"), 7, 4);
  heap.write(salts.addressOf("hashSaltTable") + 4, 11, 4);
  heap.javaVm().set("identityHashData", salts);
  const auto hash = [&] {
    return static_cast<uint32_t>(headerAt(heap, kObject).identityHash.value());
  };
  const bool wide = heap.wordBytes() == 8;

  CHECK(hash() == (wide ? 0x5094e21cU : 0x6e79179bU));
  salts.set("hashSaltPolicy", 2);  // A salt for each region.
  CHECK(hash() == (wide ? 0xeac50fd7U : 0x48f7ffc2U));
  heap.javaVm().set("extendedRuntimeFlags", 0x800000);
  CHECK(hash() == ((wide ? 0xeac50fd7U : 0x48f7ffc2U) & 0x7FFFFFFFU));
}

TEST_CASE("a moved object keeps its hash in its gap, or in a slot that it grew",
          "[openj9][objects]") {
  StockedJ9Heap heap(GENERATE(from_range(kAllJ9Machines)));
  const uint64_t flags = J9Heap::kHashed | J9Heap::kMoved;
  uint64_t offset = 0;
  SECTION("gap") { offset = heap.putObject(kObject, heap.leaf | flags, 16) - kObject - 4; }
  SECTION("slot") { offset = heap.putObject(kObject, heap.node | flags, 32) - kObject - 8; }
  SECTION("after an array's data") {
    heap.putArray(kObject, heap.bytes | flags, 3, 24);
    offset = heap.arrayHeaderBytes() + 4;
  }
  heap.write(kObject + offset, static_cast<uint32_t>(-42), 4);
  CHECK(headerAt(heap, kObject).identityHash == -42);
}

TEST_CASE("the same bits are a young object's age and an old one's remembered state",
          "[openj9][objects]") {
  StockedJ9Heap heap({}, J9Policy::gencon);
  heap.addGenerations(0x1000);
  heap.putObject(kObject, heap.node | 0x30, 24);
  heap.putObject(kObject + 0x1000, heap.node | 0x30, 24);
  CHECK(headerAt(heap, kObject).flags == std::vector<std::string>{"remembered"});
  CHECK_FALSE(headerAt(heap, kObject).age);
  CHECK(headerAt(heap, kObject + 0x1000).age == 3U);
  CHECK_FALSE(headerAt(heap, kObject + 0x1000).identityHash);
}

TEST_CASE("an arraylet's size and data include its leaves", "[openj9][objects][arraylets]") {
  StockedJ9Heap heap(GENERATE(from_range(kAllJ9Machines)), J9Policy::balanced);
  heap.useArraylets(kLeafBytes, kLeafBytes);
  for (const Address leaf : {kLeaves, kLeaves + kLeafBytes})
    heap.addRegion({leaf, leaf + kLeafBytes}, "ARRAYLET_LEAF");
  const bool isHybrid = GENERATE(true, false);
  const uint32_t length = isHybrid ? 129 : 255;
  // The header, then two slots with their padding.
  const uint64_t spineBytes = isHybrid ? 40 : 32;
  const Address last = isHybrid ? kObject + spineBytes - 8 : kLeaves;
  heap.addRegion({kObject, kObject + spineBytes});
  heap.putSpine(kObject, heap.longs, length, spineBytes);
  heap.writeReference(kObject + 16, kLeaves + kLeafBytes);
  heap.writeReference(kObject + 16 + heap.slotBytes(), last);
  const WalkedJ9Heap walked(heap);

  CHECK(walked.damage().empty());
  REQUIRE(walked.objects.size() == 1);
  CHECK(walked.objects[0].bytes == spineBytes + (isHybrid ? 1 : 2) * kLeafBytes);
  CHECK(dataAt(walked, kObject) == Extents{{kLeaves + kLeafBytes, kLeaves + 2 * kLeafBytes},
                                           {last, last + uint64_t{length} * 8 - kLeafBytes}});
  CHECK(headerAt(heap, kObject).flags.back() == (isHybrid ? "hybrid" : "discontiguous"));
}

TEST_CASE("an off-heap array takes only its header in the heap, but counts its data",
          "[openj9][objects][arraylets]") {
  StockedJ9Heap heap(GENERATE(J9Machine{}, J9Machine{kBig64, false}), J9Policy::balanced);
  heap.useOffHeap(kLeafBytes);
  const Address data = heap.allocate(4000);
  const auto [table, entries] = heap.makeHashTable(16, 1);
  heap.at("MM_SparseDataTableEntry", entries[0]).set({{"_dataPtr", data}, {"_size", 4000}});
  const Record pool =
      heap.make("MM_SparseAddressOrderedFixedSizeDataPool", {{"_objectToSparseDataTable", table}});
  heap.extensions().set("largeObjectVirtualMemory",
                        heap.make("MM_SparseVirtualMemory", {{"_sparseDataPool", pool}}));
  const uint64_t headerBytes = heap.arrayHeaderBytes();
  heap.addRegion({kObject, kObject + headerBytes + 24});
  heap.putObject(heap.putArray(kObject, heap.longs, 500, headerBytes), heap.node, 24);
  heap.writeWord(kObject + headerBytes - 8, data);
  const WalkedJ9Heap walked(heap);

  REQUIRE(walked.objects.size() == 2);
  CHECK(walked.objects[0].bytes == headerBytes + 4000);
  CHECK(dataAt(walked, kObject) == Extents{{data, data + 4000}});
  CHECK(findByAddress(walked.jvm.heap().regions(), data)->kind == "off-heap");
}

TEST_CASE("what is no object is refused with the reason", "[openj9][objects]") {
  StockedJ9Heap heap;
  heap.putSpine(heap.putHole(kObject, 32), heap.longs, 9, 16);
  const auto session = heap.open();
  const ObjectModel& model = session->jvm().objects();
  CHECK_THROWS_WITH(model.objectAt(kObject), containing("hole"));
  CHECK_THROWS_WITH(model.objectAt(kObject + 3), containing("aligned"));
  CHECK_THROWS_WITH(model.objectAt(kObject + 32), containing("length 9"));
  CHECK_THROWS_AS(model.objectAt(0x7000'0000), CorruptData);
}

}  // namespace
}  // namespace jddr::test
