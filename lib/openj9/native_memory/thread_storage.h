#pragma once

#include <vector>

#include "jvm/jvm.h"

namespace jddr::openj9 {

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
