#pragma once

#include <functional>

#include "structures/hotspot/zgc.h"

namespace jddr::hotspot {

/// What both kinds of ZGC have: a range of offsets, and tables with an entry for each granule.
struct ZHeapView {
  explicit ZHeapView(const Context& context);

  /// The address at which the program sees that offset now.
  Address addressOf(uint64_t offset) const { return view | offset; }

  ZHeapPointer heap;
  ZGlobalsPointer globals;
  bool generational;
  uint64_t offsetMask;
  unsigned granuleShift;
  /// The generational heap's base, or the bit of the mapping that is good at the moment.
  uint64_t view;
};

/// Visits the entries of a page table or a forwarding table that are not 0, in order.
void forEachZGranule(const ZHeapView& z, const ZPageTablePointer& table,
                     const std::function<void(uint64_t granule, uint64_t entry)>& visit);

/// In offsets.
AddressRange rangeOf(const ZVirtualMemoryPointer& memory);

}  // namespace jddr::hotspot
