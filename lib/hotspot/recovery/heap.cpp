#include <map>
#include <set>

#include "hotspot/gc/collector.h"
#include "hotspot/gc/spaces.h"
#include "hotspot/recovery/rebuilder.h"
#include "structures/hotspot/generations.h"

namespace jddr::hotspot::recovery {
namespace {

struct HeapClass {
  std::string_view name;
  std::string_view flag;
};

constexpr HeapClass kHeapClasses[] = {
    {"G1CollectedHeap", "UseG1GC"},        {"SerialHeap", "UseSerialGC"},
    {"GenCollectedHeap", "UseSerialGC"},   {"ParallelScavengeHeap", "UseParallelGC"},
    {"CMSHeap", "UseConcMarkSweepGC"},     {"EpsilonHeap", "UseEpsilonGC"},
    {"ShenandoahHeap", "UseShenandoahGC"}, {"ShenandoahGenerationalHeap", "UseShenandoahGC"},
    {"ZCollectedHeap", "UseZGC"}};

/// Empty unless it starts and ends where mappings do.
AddressRange reservationOf(const Rebuilder& rebuilder, Address heap) {
  const CollectedHeapPointer pointer(rebuilder.context, heap);
  const Address start = rebuilder.word(pointer._reserved()._startEA().address());
  const AddressRange range{
      start, start + 8 * rebuilder.word(pointer._reserved()._word_sizeEA().address())};
  const std::vector<Segment>& segments = rebuilder.memory.dump().segments;
  const bool isMapped = findByAddress(segments, range.start) != nullptr ||
                        findByAddress(segments, range.end - 1) != nullptr;
  return range.empty() || (range.start | range.end) % 4096 != 0 || !isMapped ? AddressRange()
                                                                             : range;
}

// The generations are variables of their own. Each is known by its spaces, which lie at the two
// ends of the heap: the old one starts it, and the young one's three have one place each.
void rebuildParallelGenerations(Rebuilder& rebuilder) {
  const Context& context = rebuilder.context;
  std::set<Address> spaces;
  const Address table = rebuilder.virtualTableOf("MutableSpace");
  rebuilder.scan({table, table + 1}, [&](Address space, uint64_t) {
    if (rebuilder.javaHeap.contains(
            rebuilder.word(space + MutableSpacePointer::_bottomOffset(context))))
      spaces.insert(space);
  });
  if (spaces.size() != 4) throw Unanswerable("the Parallel collector's spaces were not found");
  const Address old = std::ranges::min(spaces, {}, [&](Address each) {
    return MutableSpacePointer(context, each)._bottom().address();
  });
  std::optional<Address> young;
  rebuilder.scan({*spaces.begin(), *spaces.rbegin() + 1}, [&](Address slot, uint64_t word) {
    const Address owner = slot - PSYoungGenPointer::_eden_spaceOffset(context);
    const std::set<Address> held{
        old, word, rebuilder.word(owner + PSYoungGenPointer::_from_spaceOffset(context)),
        rebuilder.word(owner + PSYoungGenPointer::_to_spaceOffset(context))};
    // Its first words are its reservation, which holds eden.
    const auto reserves = [&](Address at) {
      return rebuilder.word(at) ==
             rebuilder.word(word + MutableSpacePointer::_bottomOffset(context));
    };
    if (held == spaces && (reserves(owner) || reserves(owner + 8))) young = owner;
  });
  if (!young) throw Unanswerable("the Parallel collector's young generation was not found");
  rebuilder.set(ParallelScavengeHeapPointer::_young_genEA(context).address(), *young);
  rebuilder.set(ParallelScavengeHeapPointer::_old_genEA(context).address(),
                rebuilder.keepWords({old}) - PSOldGenPointer::_object_spaceOffset(context));
}

/// JDK 8 has one class for the heaps of Serial and of CMS.
bool hasCmsGeneration(const Rebuilder& rebuilder, Address heap) {
  const auto generations = GenCollectedHeapPointer(rebuilder.context, heap)._gens();
  return generations && rebuilder.word(generations->at(1).address()) ==
                            rebuilder.virtualTableOf("ConcurrentMarkSweepGeneration");
}

}  // namespace

void rebuildHeap(Rebuilder& rebuilder) {
  const Context& context = rebuilder.context;
  std::map<Address, HeapClass> byTable;
  for (const HeapClass& each : kHeapClasses)
    if (const Address table = rebuilder.virtualTableOf(each.name)) byTable[table] = each;
  if (byTable.empty())
    throw Unanswerable("{} has no symbols to find its structures by", rebuilder.module.name());
  Address heap = 0;
  rebuilder.scan({byTable.begin()->first, byTable.rbegin()->first + 1},
                 [&](Address object, uint64_t table) {
                   if (heap != 0 || !byTable.contains(table)) return;
                   if (byTable[table].flag == "UseZGC")
                     throw Unanswerable("ZGC's pointers cannot be read without them");
                   rebuilder.javaHeap = reservationOf(rebuilder, object);
                   if (!rebuilder.javaHeap.empty()) heap = object;
                 });
  if (heap == 0) throw Unanswerable("the collector's own structures are lost too");
  const HeapClass found = byTable[rebuilder.word(heap)];
  const std::string_view flag =
      found.name == "GenCollectedHeap" && hasCmsGeneration(rebuilder, heap) ? "UseConcMarkSweepGC"
                                                                            : found.flag;
  rebuilder.set(CollectedHeapPointer::instanceEA(context).address(), heap);
  for (const HeapClass& each : kHeapClasses)
    rebuilder.setFlag(each.flag, each.flag == flag ? 1 : 0);
  rebuilder.setFlag("UseParNewGC", flag == "UseConcMarkSweepGC" ? 1 : 0);
  rebuilder.setFlag("MaxHeapSize", rebuilder.javaHeap.size());
  if (flag == "UseParallelGC") rebuildParallelGenerations(rebuilder);
}

// A thread's buffer keeps some bytes back past its end. The next buffer, or the space's top,
// follows the newest of them at just that distance.
void rebuildBufferReserve(Rebuilder& rebuilder, const std::vector<Address>& threads) {
  constexpr uint64_t kMaxReserveBytes = 2048;
  const Context& context = rebuilder.context;
  std::set<Address> limits;
  Diagnostics reportedWithTheHeap;
  for (const Space& space : readSpaces(context, reportedWithTheHeap)) limits.insert(space.used.end);
  for (const Address thread : threads)
    limits.insert(JavaThreadPointer(context, thread)._tlab()._start().address());
  uint64_t reserve = kMaxReserveBytes;
  for (const Address thread : threads) {
    const Address end = JavaThreadPointer(context, thread)._tlab()._end().address();
    if (const auto next = limits.lower_bound(end); end != 0 && next != limits.end())
      reserve = std::min(reserve, *next - end);
  }
  // With too little, the walk meets stale bytes and says so. With too much it would miss objects.
  rebuilder.set(
      ThreadLocalAllocBufferPointer::_reserve_for_allocation_prefetchEA(context).address(),
      reserve == kMaxReserveBytes ? 0 : reserve / 8, 4);
  if (const auto filler = CollectedHeapPointer::_lab_alignment_reserveEA(context))
    rebuilder.set(filler->address(), 0);
}

}  // namespace jddr::hotspot::recovery
