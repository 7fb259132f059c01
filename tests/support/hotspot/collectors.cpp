#include "support/hotspot/collectors.h"

namespace jddr::test::hotspot {
namespace {

std::unique_ptr<OpenedVm> openInPause(HotSpotVm& vm, Address heap, bool collecting) {
  vm.tables.set(
      heap, vm.options.older ? "CollectedHeap::_is_gc_active" : "CollectedHeap::_is_stw_gc_active",
      collecting);
  return vm.open();
}

Address writeSpace(VmTables& tables, const std::string& type, const Area& area) {
  const Address space = tables.make(type);
  tables.set(space, "Space::_bottom", area.range.start);
  tables.set(space, "Space::_end", area.range.end);
  tables.set(space, "ContiguousSpace::_top", area.top);
  return space;
}

constexpr uint64_t kZGranuleBytes = 2 << 20;
constexpr uint64_t kZGranules = 8;
// Old relocations have flipped once, and young ones not at all.
constexpr unsigned kGoodRemapState = 2;

}  // namespace

GenerationalHeap::GenerationalHeap(HotSpotVm& chosenVm, bool isCms) : vm(chosenVm), cms(isCms) {
  VmTables& tables = vm.tables;
  tables.type("Space", "HeapWord* _bottom; HeapWord* _end");
  tables.type("ContiguousSpace : Space", "HeapWord* _top");
  tables.type(
      "DefNewGeneration",
      "ContiguousSpace* _eden_space; ContiguousSpace* _from_space; ContiguousSpace* _to_space");
  if (!vm.options.older) {
    tables.type("SerialHeap : CollectedHeap", "void* _young_gen; void* _old_gen");
    tables.type("TenuredGeneration", "ContiguousSpace* _the_space");
    return;
  }
  tables.type("GenCollectedHeap : CollectedHeap", "void* _gens; hidden void* second");
  tables.type("OneContigSpaceCardGeneration", "ContiguousSpace* _the_space");
  tables.type("ConcurrentMarkSweepGeneration", "CompactibleFreeListSpace* _cmsSpace");
  tables.type("CompactibleFreeListSpace : ContiguousSpace", "CMSCollector* _collector");
  tables.type("CMSBitMap", "VirtualSpace _virtual_space");
  tables.type("CMSCollector", "CMSBitMap _markBitMap");
  tables.type("FreeChunk", "size_t _size; FreeChunk* _prev; FreeChunk* _next");
  tables.constants("markOopDesc::", {{"cms_shift", 7}, {"size_shift", 8}});
}

void GenerationalHeap::addFreeChunk(uint64_t bytes) {
  const uint64_t words = bytes / vm.wordBytes();
  vm.tables.set(old.top, "FreeChunk::_size", vm.options.compressedOops ? words << 8 | 0x81 : words);
  vm.tables.set(old.top, "FreeChunk::_prev", 1);
  old.top += bytes;
}

std::unique_ptr<OpenedVm> GenerationalHeap::open(bool collecting) {
  VmTables& tables = vm.tables;
  const Address young = tables.make("DefNewGeneration");
  tables.set(young, "DefNewGeneration::_eden_space", writeSpace(tables, "ContiguousSpace", eden));
  tables.set(young, "DefNewGeneration::_from_space", writeSpace(tables, "ContiguousSpace", from));
  tables.set(young, "DefNewGeneration::_to_space", writeSpace(tables, "ContiguousSpace", to));
  const Address oldSpace =
      writeSpace(tables, cms ? "CompactibleFreeListSpace" : "ContiguousSpace", old);
  if (cms)
    tables.set(oldSpace, "CompactibleFreeListSpace::_collector", tables.make("CMSCollector"));
  // Each kind of old generation has its space as its one member.
  const Address tenured = vm.image.allocate(8);
  vm.image.writeWord(tenured, oldSpace);
  const bool older = vm.options.older;
  const Address heap = vm.makeHeap(older ? "GenCollectedHeap" : "SerialHeap",
                                   cms ? "UseConcMarkSweepGC" : "UseSerialGC");
  tables.set(heap, older ? "GenCollectedHeap::_gens" : "SerialHeap::_young_gen", young);
  tables.set(heap, older ? "GenCollectedHeap::second" : "SerialHeap::_old_gen", tenured);
  return openInPause(vm, heap, collecting);
}

Area& G1Heap::add(Tag tag, unsigned count) {
  const Address start =
      areas_.empty() ? vm_.oldArea.range.end : areas_.rbegin()->second.first.range.end;
  return (areas_[start] = {Area{{start, start + count * kRegionBytes}}, tag}).first;
}

void G1Heap::mark(const Area& area, const std::vector<Address>& live) {
  markedBelow_[area.range.start] = area.top;
  marked_.insert(marked_.end(), live.begin(), live.end());
}

void G1Heap::describe() {
  VmTables& tables = vm_.tables;
  const std::string g1 = vm_.options.older ? "" : "G1";
  const std::string ends =
      "HeapWord* _bottom; HeapWord* _end; HeapWord* _top; hidden u4 index; hidden u4 context; ";
  if (vm_.options.older) {
    tables.type(
        "HeapRegion",
        ends + "hidden u4 type; hidden size_t marked; hidden void* limit; hidden void* other");
  } else {
    tables.type("G1HeapRegionType", "u4 _tag");
    tables.type("G1HeapRegion", ends +
                                    "G1HeapRegionType _type; hidden void* other; hidden void* "
                                    "limit; hidden size_t garbage");
    tables.constants("G1HeapRegionType::", {{"FreeTag", kFree},
                                            {"EdenTag", kEden},
                                            {"SurvTag", kSurvivor},
                                            {"StartsHumongousTag", kStartsHumongous},
                                            {"ContinuesHumongousTag", kContinuesHumongous},
                                            {"OldMask", kOld}});
  }
  tables.type("G1HeapRegionTable", "address _base; size_t _length");
  tables.type(g1 + "HeapRegionManager", "G1HeapRegionTable _regions");
  tables.type("G1CollectedHeap : CollectedHeap", g1 + "HeapRegionManager _hrm; hidden void* _cm");
}

Address G1Heap::writeRegion(uint32_t index, Tag tag, const Area& area) {
  VmTables& tables = vm_.tables;
  const bool older = vm_.options.older;
  const std::string type = older ? "HeapRegion" : "G1HeapRegion";
  const Address bottom = vm_.heap.start + index * kRegionBytes;
  const bool isFirst = bottom == area.range.start;
  // In 8 a humongous object's first region reaches to the end of its last.
  const Address end = older && isFirst ? area.range.end : bottom + kRegionBytes;
  const Address region = tables.make(type);
  tables.set(region, type + "::_bottom", bottom);
  tables.set(region, type + "::_end", end);
  tables.set(region, type + "::_top", std::clamp(area.top, bottom, end));
  tables.set(region, type + "::index", index);
  vm_.image.write(region + tables.offsetOf(type + (older ? "::type" : "::_type")),
                  isFirst ? tag : kContinuesHumongous, 4);
  tables.set(region, type + "::other", bottom);
  tables.set(region, type + "::limit",
             markedBelow_.contains(bottom) ? markedBelow_.at(bottom) : bottom);
  return region;
}

/// A G1ConcurrentMark. In the older VM the second of its two bitmaps is the previous one.
Address G1Heap::writeMarker(Address heap) {
  const unsigned word = vm_.wordBytes();
  const uint64_t bitCount = vm_.heap.size() / vm_.options.alignment;
  const Address bits = vm_.image.allocate(bitCount / 8);
  std::map<uint64_t, uint64_t> bitWords;
  for (const Address object : marked_) {
    const uint64_t bit = (object - vm_.heap.start) / vm_.options.alignment;
    bitWords[bit / (word * 8)] |= uint64_t{1} << bit % (word * 8);
  }
  for (const auto& [index, value] : bitWords) vm_.image.writeWord(bits + index * word, value);

  const Address marker = vm_.image.allocate(32 * word);
  std::vector<uint64_t> words = {0, heap};
  const auto addBitmap = [&](Address data) {
    const Address self = marker + words.size() * word;
    words.insert(words.end(),
                 {0, vm_.heap.start, vm_.heap.size() / word, 0, data, bitCount, 0, self});
    return self;
  };
  if (vm_.options.older) {
    const Address next = addBitmap(vm_.image.allocate(bitCount / 8));
    const Address previous = addBitmap(bits);
    words.insert(words.end(), {previous, next});
  } else {
    addBitmap(bits);
  }
  for (size_t i = 0; i < words.size(); ++i) vm_.image.writeWord(marker + i * word, words[i]);
  return marker;
}

std::unique_ptr<OpenedVm> G1Heap::open(bool collecting) {
  describe();
  areas_[vm_.heap.start] = {vm_.oldArea, kOld};
  const uint64_t count = vm_.heap.size() / kRegionBytes;
  const Address table = vm_.image.allocate(count * vm_.wordBytes());
  uint32_t index = 0;
  for (const auto& [start, entry] : areas_) {
    for (; vm_.heap.start + index * kRegionBytes < entry.first.range.end; ++index)
      vm_.image.writeWord(table + index * vm_.wordBytes(),
                          writeRegion(index, entry.second, entry.first));
  }
  const Address heap = vm_.makeHeap("G1CollectedHeap", "UseG1GC");
  const Address manager = heap + vm_.tables.offsetOf("G1CollectedHeap::_hrm");
  vm_.tables.set(manager, "G1HeapRegionTable::_base", table);
  vm_.tables.set(manager, "G1HeapRegionTable::_length", count);
  vm_.tables.set(heap, "G1CollectedHeap::_cm", writeMarker(heap));
  return openInPause(vm_, heap, collecting);
}

uint64_t ZHeap::color(Address object, bool missedYoung, bool missedOld) const {
  constexpr uint64_t kMarkedAndRemembered = 0x510;
  const unsigned state = kGoodRemapState ^ (missedYoung ? 1 : 0) ^ (missedOld ? 2 : 0);
  const uint64_t bit = uint64_t{0x1000} << state;
  if (vm_.options.target.architecture == Architecture::x86_64)
    return object << (13 + state) | bit | kMarkedAndRemembered;
  return object << 16 | (bit ^ 0xF000) | kMarkedAndRemembered;
}

Address ZHeap::pretendMoved(Generation generation, Address object) {
  moved_[generation].push_back(object);
  return kHeapStart + (1 + generation) * kZGranuleBytes + 8 * moved_[generation].size();
}

void ZHeap::describe() {
  VmTables& tables = vm_.tables;
  tables.type("ZGranuleMapForPageTable", "hidden size_t _size; ZPage** _map");
  tables.type("ZPageTable", "ZGranuleMapForPageTable _map");
  tables.type("ZGeneration",
              "u1 _id; void* _page_allocator; void* _page_table; ZPageTable _forwarding_table");
  tables.type("ZHeap",
              "size_t _page_allocator; ZPageTable _page_table; hidden ZGeneration _old; "
              "hidden ZGeneration _young; hidden size_t rest");
  tables.type("ZCollectedHeap : CollectedHeap", "ZHeap _heap");
  tables.type("ZVirtualMemory", "size_t _start; size_t _size");
  tables.type("ZPage", "ZVirtualMemory _virtual; u1 _type; size_t _top");
  tables.type("ZAttachedArrayForForwarding", "size_t _length");
  tables.type("ZForwarding",
              "ZVirtualMemory _virtual; size_t _object_alignment_shift; "
              "ZAttachedArrayForForwarding _entries");
  tables.type("ZGlobalsForVMStructs",
              "size_t* _ZAddressOffsetMask; size_t* _ZPointerLoadGoodMask; "
              "size_t* _ZPointerLoadBadMask; static ZGlobalsForVMStructs* _instance_p");
  tables.constants("",
                   {{"ZGranuleSizeShift", 21}, {"ZPageType::small", 0}, {"ZPageType::medium", 1}});
}

void ZHeap::writeMap(Address map, uint64_t granule, Address entry) {
  const Address entries = vm_.image.allocate(kZGranules * 8);
  vm_.image.writeWord(entries + granule * 8, entry);
  vm_.tables.set(map, "ZGranuleMapForPageTable::_size", kZGranules);
  vm_.tables.set(map, "ZGranuleMapForPageTable::_map", entries);
}

/// The table is full, so a search finds each entry wherever it starts. Real dumps test the hash.
Address ZHeap::writeForwarding(Generation generation) {
  const std::vector<Address>& moved = moved_[generation];
  const uint64_t count = std::bit_ceil(moved.size());
  const Address forwarding = vm_.tables.make("ZForwarding", count * 8);
  vm_.tables.set(forwarding, "ZVirtualMemory::_start", (1 + generation) * kZGranuleBytes);
  vm_.tables.set(forwarding, "ZForwarding::_object_alignment_shift", 3);
  vm_.tables.set(forwarding, "ZForwarding::_entries", count);
  for (uint64_t i = 0; i < count; ++i) {
    const uint64_t target = i < moved.size() ? moved[i] - kHeapStart : 0;
    vm_.image.writeWord(forwarding + vm_.tables.sizeOf("ZForwarding") + i * 8,
                        (i + 1) << 46 | target << 1 | 1);
  }
  return forwarding;
}

std::unique_ptr<OpenedVm> ZHeap::open() {
  describe();
  VmTables& tables = vm_.tables;
  vm_.addFlag("ZCollectionIntervalMinor", "double", 0);
  const Address heap =
      vm_.makeHeap("ZCollectedHeap", "UseZGC") + tables.offsetOf("ZCollectedHeap::_heap");
  const Address pageTable = heap + tables.offsetOf("ZHeap::_page_table");
  const Address small = tables.make("ZPage");
  tables.set(small, "ZVirtualMemory::_size", kZGranuleBytes);
  tables.set(small, "ZPage::_top", page.top - kHeapStart);
  writeMap(pageTable, 0, small);
  for (const Generation each : {kYoung, kOld}) {
    const Address generation =
        heap + tables.offsetOf(each == kYoung ? "ZHeap::_young" : "ZHeap::_old");
    tables.set(generation, "ZGeneration::_id", each);
    tables.set(generation, "ZGeneration::_page_allocator", heap);
    tables.set(generation, "ZGeneration::_page_table", pageTable);
    writeMap(generation + tables.offsetOf("ZGeneration::_forwarding_table"), 1 + each,
             writeForwarding(each));
  }
  const Address globals = tables.make("ZGlobalsForVMStructs");
  tables.setStatic("ZGlobalsForVMStructs::_instance_p", globals);
  const uint64_t good = color(0) & 0xF000;
  for (const auto& [name, value] : {std::pair{"_ZAddressOffsetMask", kHeapStart - 1},
                                    {"_ZPointerLoadGoodMask", good},
                                    {"_ZPointerLoadBadMask", good ^ 0xF000}}) {
    const Address variable = vm_.image.allocate(8);
    vm_.image.writeWord(variable, value);
    tables.set(globals, std::string("ZGlobalsForVMStructs::") + name, variable);
  }
  return vm_.open();
}

}  // namespace jddr::test::hotspot
