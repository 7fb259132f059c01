#pragma once

#include "openj9/gc/region_table.h"

namespace jddr::openj9::gc {

/// Every free list, and the free regions as one more. A damaged list keeps its entries up to the
/// damage, which is recorded with the address of the bad entry.
std::vector<FreePool> readFreePools(const Jvm& jvm, const std::vector<VmRegion>& regions,
                                    Diagnostics& diagnostics);

}  // namespace jddr::openj9::gc
