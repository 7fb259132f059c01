#include "support/openj9/j9_heap.h"

namespace jddr::test {
namespace {

constexpr uint64_t kMaxJ9Regions = 16;
constexpr unsigned kJ9GrainShift = 3;

}  // namespace

J9Heap::J9Heap(J9Machine machine, J9Policy policy)
    : J9Vm(machine, policy),
      manager_(make("MM_HeapRegionManager")),
      table_(make("MM_HeapRegionDescriptorSegregated", {}, kMaxJ9Regions)),
      markBits_(allocate(kBytes >> kJ9GrainShift >> 3)) {
  map({kBase, kBase + kBytes});
  writeBytes(kBase, std::string(kBytes, '\x50'));
  manager_.set({{"_regionTable", table_},
                {"_tableRegionCount", kMaxJ9Regions},
                {"_tableDescriptorSize", sizeOf("MM_HeapRegionDescriptorSegregated")}});
  const Record markMap = make("MM_HeapMap", {{"_heapBase", kBase},
                                             {"_heapTop", kBase + kBytes},
                                             {"_heapMapBits", markBits_},
                                             {"_heapMapBitShift", kJ9GrainShift}});
  const Record scheme = make("MM_MarkingScheme", {{"_markMap", markMap}});
  extensions().set(
      {{"heapRegionManager", manager_},
       {"previousMarkMap", markMap},
       {"realtimeGC", make("MM_RealtimeGC", {{"_markingScheme", scheme}})},
       {"_globalCollector", make("MM_ParallelGlobalGC", {{"_markingScheme", scheme}})}});
}

J9Heap::Region J9Heap::addRegion(AddressRange range, const std::string& type) {
  const std::map<std::string, uint64_t> numbers = {
      {"FREE", 1},          {"SEGREGATED_SMALL", 2}, {"SEGREGATED_LARGE", 3},
      {"ARRAYLET_LEAF", 4}, {"ADDRESS_ORDERED", 5},  {"ADDRESS_ORDERED_MARKED", 7},
      {"BUMP_ALLOCATED", 8}};
  const Record pool = make("MM_MemoryPoolAddressOrderedList");
  pool.set("_referenceHeapFreeList", pool.addressOf("_heapFreeList"));
  const Record subSpace = make("MM_MemorySubSpaceGeneric", {{"_memoryPool", pool}});
  const Record descriptor = table_[regionCount_++];
  descriptor.set({{"_lowAddress", range.start},
                  {"_highAddress", range.end},
                  {"_regionsInSpan", 1},
                  {"_isAllocated", 1},
                  {"_regionType", numbers.at(type)},
                  {"_memorySubSpace", subSpace},
                  {"_memoryPool", pool}});
  putHole(range.start, range.size());
  return {descriptor, subSpace, pool};
}

std::vector<J9Heap::Region> J9Heap::addGenerations(uint64_t bytesEach) {
  std::vector<Region> regions;
  for (Address start = kBase; regions.size() < 3; start += bytesEach)
    regions.push_back(addRegion({start, start + bytesEach}));
  const Record nursery =
      make("MM_MemorySubSpaceSemiSpace", {{"_memorySubSpaceAllocate", regions[1].subSpace},
                                          {"_memorySubSpaceEvacuate", regions[1].subSpace},
                                          {"_memorySubSpaceSurvivor", regions[2].subSpace}});
  for (const size_t half : {1U, 2U})
    regions[half].subSpace.set({{"_memoryType", 2}, {"_parent", nursery}});
  extensions().set({{"_tenureBase", kBase}, {"_tenureSize", bytesEach}});
  return regions;
}

J9Heap::Region J9Heap::addCells(AddressRange range, uint64_t cellBytes) {
  Region region = addRegion(range, "SEGREGATED_SMALL");
  region.pool = make("MM_MemoryPoolAggregatedCellList");
  region.descriptor.set({{"_sizeClass", 1},
                         {"_segregatedSizeClasses", makeWords({0, cellBytes})},
                         {"_memoryPool", region.pool}});
  return region;
}

void J9Heap::useArraylets(uint64_t leafBytes, uint64_t largestSpineBytes) {
  javaVm().set("arrayletLeafSize", leafBytes);
  extensions()
      .embedded("indexableObjectModel")
      .set("_largestDesirableArraySpineSize", largestSpineBytes);
}

void J9Heap::useOffHeap(uint64_t largestSpineBytes) {
  useArraylets(largestSpineBytes, largestSpineBytes);
  hasDataAddress_ = true;
  extensions().set("isVirtualLargeObjectHeapEnabled", 1);
  javaVm().set({{"isIndexableDataAddrPresent", 1},
                {"contiguousIndexableHeaderSize", arrayHeaderBytes()},
                {"discontiguousIndexableHeaderSize", spineHeaderBytes()}});
}

Address J9Heap::putObject(Address address, uint64_t classSlot, uint64_t bytes) {
  writeBytes(address, std::string(bytes, '\0'));
  write(address, classSlot, slotBytes());
  return address + bytes;
}

Address J9Heap::putArray(Address address, uint64_t classSlot, uint32_t length, uint64_t bytes) {
  putObject(address, classSlot, bytes);
  write(address + slotBytes(), length, 4);
  if (hasDataAddress_) writeWord(address + arrayHeaderBytes() - 8, address + arrayHeaderBytes());
  return address + bytes;
}

Address J9Heap::putSpine(Address address, uint64_t classSlot, uint32_t length, uint64_t bytes) {
  putObject(address, classSlot, bytes);
  write(address + slotBytes() + 4, length, 4);
  return address + bytes;
}

void J9Heap::putLink(Address address, uint64_t taggedLink) {
  write(address, taggedLink, slotBytes());
  if (slotBytes() < wordBytes()) write(address + 4, taggedLink >> 32, 4);
}

Address J9Heap::putHole(Address address, uint64_t bytes, Address next) {
  putLink(address, bytes == wordBytes() ? 3 : next | 1);
  if (bytes > wordBytes()) writeWord(address + wordBytes(), bytes);
  return address + bytes;
}

void J9Heap::putFreeList(const Record& pool, const std::vector<AddressRange>& entries) {
  uint64_t bytes = 0;
  for (size_t i = 0; i < entries.size(); ++i) {
    putHole(entries[i].start, entries[i].size(), i + 1 < entries.size() ? entries[i + 1].start : 0);
    bytes += entries[i].size();
  }
  pool.set({{"_heapFreeList", entries.at(0).start},
            {"_freeEntryCount", entries.size()},
            {"_freeMemorySize", bytes}});
}

void J9Heap::mark(Address object) {
  const uint64_t bit = (object - kBase) >> kJ9GrainShift;
  const uint64_t wordBits = uint64_t{wordBytes()} * 8;
  const Address word = markBits_ + bit / wordBits * wordBytes();
  writeWord(word, markWords_[word] |= uint64_t{1} << bit % wordBits);
}

void J9Heap::remember(const std::vector<uint64_t>& objects) {
  const Address slots = makeWords(objects);
  extensions()
      .embedded("rememberedSet")
      .set("_list",
           make("MM_SublistPuddle",
                {{"_listBase", slots}, {"_listCurrent", slots + objects.size() * wordBytes()}}));
}

}  // namespace jddr::test
