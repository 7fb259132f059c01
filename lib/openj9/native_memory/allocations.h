#pragma once

#include <vector>

#include "jvm/jvm.h"

namespace jddr::openj9 {

using jddr::Allocation;
using jddr::Allocations;
using jddr::CallSiteTotal;
using jddr::totalByCallSite;

/// Searches memory for the J9MemTag that the port library puts on either side of a block. Each
/// damaged block is also a diagnostic.
Allocations findAllocations(const Jvm& jvm, Work& work);

/// A slot of OMR's thread-local storage that holds a value.
struct ThreadLocalSlot {
  Address osThread = 0;  ///< The J9Thread.
  uint64_t nativeId = 0;
  uint64_t key = 0;  ///< As omrthread_tls_alloc() gave it: the first is 1.
  uint64_t value = 0;
  Address finalizer = 0;  ///< The key's; it tells which component owns the key.
};

/// For every thread that OMR knows, Java's or not.
std::vector<ThreadLocalSlot> readThreadLocalSlots(const Jvm& jvm, Diagnostics& damage);

}  // namespace jddr::openj9
