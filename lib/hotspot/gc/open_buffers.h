#pragma once

#include <vector>

#include "hotspot/objects/object_model.h"

namespace jddr::hotspot {

/// What the threads were allocating into when they were stopped.
struct OpenBuffers {
  /// The unused part of each buffer, sorted. It includes an object that the thread has made room
  /// for but has not yet given a header.
  std::vector<AddressRange> unused;
  /// Sorted. An object that ends at one of these may not have been cleared yet.
  std::vector<Address> activeTops;
  /// The threads that were in Java code or in the VM. Sorted.
  std::vector<Address> running;
  /// A thread may have taken a buffer that it has not recorded yet, full of stale objects.
  bool mayBeIncomplete = false;
  /// Threads that allocate and are inside the VM, where large arrays are cleared.
  unsigned allocatorsInVm = 0;
  /// Threads that allocate, but have waited since a collection took their buffers. Sorted.
  std::vector<Address> waitingWithNone;
};

OpenBuffers readOpenBuffers(const Context& context, const HotSpotObjects& objects,
                            Diagnostics& damage);

}  // namespace jddr::hotspot
