#pragma once

#include "jvm/jvm.h"

namespace jddr::openj9 {

using jddr::Allocation;
using jddr::Allocations;
using jddr::CallSiteTotal;
using jddr::totalByCallSite;

/// Searches memory for the J9MemTag that the port library puts on either side of a block. Each
/// damaged block is also a diagnostic.
Allocations findAllocations(const Jvm& jvm, Work& work);

}  // namespace jddr::openj9
