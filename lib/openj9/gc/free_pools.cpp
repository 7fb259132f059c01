#include <fmt/format.h>

#include "base/text.h"
#include "openj9/containers/containers.h"
#include "openj9/gc/collector.h"
#include "openj9/gc/object_model.h"
#include "openj9/gc/region_table.h"

namespace jddr::openj9::gc {
namespace {

class FreePoolReader {
 public:
  FreePoolReader(const Jvm& jvm, const std::vector<VmRegion>& regions, Diagnostics& diagnostics)
      : jvm_(jvm),
        parser_(J9ObjectModel::of(jvm).parser()),
        regions_(regions),
        diagnostics_(diagnostics) {}

  std::vector<FreePool> read() {
    FreePool freeRegions{"free regions"};
    for (const VmRegion& region : regions_) {
      if (region.isFree()) {
        freeRegions.entries.push_back({region.range.start, region.range.size()});
      } else {
        diagnostics_.attempt("cannot read a region's free lists", [&] { addPoolsOf(region); });
      }
    }
    if (!freeRegions.entries.empty()) pools_.push_back(std::move(freeRegions));
    return std::move(pools_);
  }

 private:
  void addPoolsOf(const VmRegion& region) {
    const std::string kind = kindOf(jvm_, region);
    const std::string ownName = fmt::format("{} {}", kind, hex(region.range.start));
    if (region.hasCells()) return addCells(ownName, region);
    if (region.isBumpAllocated()) return addRemainder(ownName, region);
    if (!region.isAddressOrdered()) return;
    if (policyOf(jvm_) == Policy::balanced)
      return addPool(ownName, region.descriptor._memoryPool());

    const MM_MemoryPoolPointer pool =
        MM_MemorySubSpaceGenericPointer::cast(region.descriptor._memorySubSpace())._memoryPool();
    if (!seen_.insert(pool.address()).second) return;
    if (pool._children().isNull()) return addPool(kind, pool);
    const MM_MemoryPoolPointer large =
        MM_MemoryPoolLargeObjectsPointer::cast(pool)._memoryPoolLargeObjects();
    forEachLinked(pool._children(), &MM_MemoryPoolPointer::_next, [&](MM_MemoryPoolPointer area) {
      addPool(kind + (area == large ? " LOA" : " SOA"), area);
    });
  }

  /// Older releases of balanced keep no list: only a region's end can be allocated from.
  void addRemainder(const std::string& name, const VmRegion& region) {
    const auto pool = MM_MemoryPoolBumpPointerPointer::cast(region.descriptor._memoryPool());
    const Address next = pool._allocatePointer().address();
    if (region.range.contains(next))
      pools_.push_back({name, pool.address(), {{next, region.range.end - next}}});
  }

  void addPool(const std::string& name, MM_MemoryPoolPointer pool) {
    const uint64_t darkMatter = pool._darkMatterBytes().value();
    // A pool with one list points to its own head of it; a split pool points into its array.
    const auto plain = MM_MemoryPoolAddressOrderedListPointer::cast(pool);
    if (plain._referenceHeapFreeList() == plain._heapFreeListEA()) {
      addList({name,
               pool.address(),
               {},
               pool._freeEntryCount().value(),
               pool._freeMemorySize().value(),
               darkMatter,
               hintsFrom(plain._hintActive())},
              plain._heapFreeList());
      return;
    }
    const auto split = MM_MemoryPoolSplitAddressOrderedListBasePointer::cast(pool);
    const auto count = split._heapFreeListCount().as<uint16_t>();
    for (unsigned index = 0; index < count; ++index) {
      const J9ModronFreeListPointer list = split._heapFreeLists().at(index);
      addList({fmt::format("{} list {}", name, index),
               list.address(),
               {},
               list._freeCount().value(),
               list._freeSize().value(),
               index == 0 ? std::optional(darkMatter) : std::nullopt,
               hintsFrom(list._hintActive())},
              list._freeList());
    }
  }

  void addCells(const std::string& name, const VmRegion& region) {
    const auto cells =
        MM_MemoryPoolAggregatedCellListPointer::cast(region.descriptor._memoryPool());
    FreePool pool{name, cells.address()};
    // The entry that is being used up has already left the list.
    const AddressRange current{cells._heapCurrent().address(), cells._heapTop().address()};
    if (!current.empty() && region.range.contains(current))
      pool.entries.push_back({current.start, current.size()});
    if (pool.entries.empty() && cells._freeListHead().isNull()) return;
    addList(std::move(pool), cells._freeListHead(), false);
  }

  static std::vector<FreeEntry> hintsFrom(J9ModronAllocateHintPointer first) {
    std::vector<FreeEntry> hints;
    forEachLinked(first, &J9ModronAllocateHintPointer::next, [&](J9ModronAllocateHintPointer hint) {
      hints.push_back({hint.heapFreeHeader().address(), hint.size().value()});
    });
    return hints;
  }

  void addList(FreePool pool, const RawPointer& head, bool addressOrdered = true) {
    Address holder = pool.address;
    Address previousEnd = 0;
    CycleGuard guard;
    diagnostics_.attempt(fmt::format("the free list of {} ends early", pool.name), [&] {
      for (Address entry = head.address(); entry != 0;) {
        const VmRegion* region = findByAddress(regions_, entry);
        if (region == nullptr || entry < previousEnd)
          throw CorruptData(holder,
                            "the next entry is at {}; expected one further on "
                            "in the heap",
                            hex(entry));
        const uint64_t bytes = sizeOfEntry(entry, *region);
        if (addressOrdered) {
          previousEnd = entry + bytes;
        } else {
          guard.enter(entry);
        }
        pool.entries.push_back({entry, bytes});
        holder = entry;
        entry = parser_.format().link(jvm_.memory().bytesFrom(entry).data());
      }
    });
    pools_.push_back(std::move(pool));
  }

  uint64_t sizeOfEntry(Address entry, const VmRegion& region) const {
    const Parsed hole =
        parser_.parse(entry, jvm_.memory().bytes(entry, 2 * uint64_t{parser_.format().wordBytes}));
    if (hole.kind != Parsed::Kind::hole)
      throw CorruptData(entry, "the entry starts with {}; expected a hole's tag and size",
                        hex(hole.classSlot));
    if (hole.heapBytes > region.range.end - entry)
      throw CorruptData(entry, "the entry's size, {}, overruns its region",
                        countOf(hole.heapBytes, "byte"));
    return hole.heapBytes;
  }

  const Jvm& jvm_;
  const HeaderParser& parser_;
  const std::vector<VmRegion>& regions_;
  Diagnostics& diagnostics_;
  std::unordered_set<Address> seen_;
  std::vector<FreePool> pools_;
};

}  // namespace

std::vector<FreePool> readFreePools(const Jvm& jvm, const std::vector<VmRegion>& regions,
                                    Diagnostics& diagnostics) {
  return FreePoolReader(jvm, regions, diagnostics).read();
}

}  // namespace jddr::openj9::gc
