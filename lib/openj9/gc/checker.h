#pragma once

#include "openj9/gc/region_table.h"

namespace jddr::openj9::gc {

/// `regions` must outlive it.
std::unique_ptr<HeapChecker> makeChecker(const Jvm& jvm, const std::vector<VmRegion>& regions);

}  // namespace jddr::openj9::gc
