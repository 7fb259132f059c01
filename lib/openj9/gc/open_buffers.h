#pragma once

#include "jvm/jvm.h"

namespace jddr::openj9::gc {

/// The unused end of a thread's buffer. It holds stale bytes and has no hole's header.
struct OpenBuffer {
  AddressRange unused;
  Address thread = 0;
  bool isActive = false;  ///< Its thread was running, so may not have finished its last object.
  Address base = 0;       ///< Where a thread-local heap starts.
};

/// Thread-local heaps, and metronome's caches of cells.
std::vector<OpenBuffer> readAllocationBuffers(const Jvm& jvm, Diagnostics& damage);

/// What threads had reserved for the copies that a collection makes.
std::vector<OpenBuffer> readCopyBuffers(const Jvm& jvm, Diagnostics& damage);

}  // namespace jddr::openj9::gc
