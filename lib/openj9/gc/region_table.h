#pragma once

#include "jvm/jvm.h"
#include "structures/openj9/gc.h"

namespace jddr::openj9::gc {

/// A region as the collector describes it. One that spans several table entries is one here.
struct VmRegion {
  AddressRange range;
  MM_HeapRegionDescriptorPointer descriptor;
  std::string_view type;  ///< The name of its RegionType: "ADDRESS_ORDERED_MARKED".

  bool isFree() const { return type == "FREE" || type == "RESERVED" || type.ends_with("_IDLE"); }
  bool hasMarkMap() const { return type.ends_with("_MARKED"); }
  bool hasCells() const { return type == "SEGREGATED_SMALL"; }
  bool isBumpAllocated() const { return type.starts_with("BUMP_ALLOCATED"); }
  bool isAddressOrdered() const { return type.starts_with("ADDRESS_ORDERED"); }
};

/// The committed regions, sorted and disjoint. Damaged descriptors are left out.
std::vector<VmRegion> readVmRegions(const Jvm& jvm, Diagnostics& damage);

/// "allocate", "survivor", "tenure", "eden", "old", "free", ...
std::string kindOf(const Jvm& jvm, const VmRegion& region);

/// The size of each cell of a region that has cells.
uint64_t cellBytesOf(const VmRegion& region);

/// `regions` must outlive it.
std::unique_ptr<HeapChecker> makeChecker(const Jvm& jvm, const std::vector<VmRegion>& regions);

/// Every free list, and the free regions as one more. A damaged list keeps its entries up to the
/// damage, which is recorded with the address of the bad entry.
std::vector<FreePool> readFreePools(const Jvm& jvm, const std::vector<VmRegion>& regions,
                                    Diagnostics& diagnostics);

}  // namespace jddr::openj9::gc
