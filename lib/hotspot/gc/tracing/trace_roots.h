#pragma once

#include <vector>

#include "jvm/jvm.h"

namespace jddr::hotspot {

/// Every reference into the heap from outside it, whether or not it keeps its object alive.
struct TraceRoots {
  std::vector<Address> exact;
  std::vector<Address> guessed;  ///< From frames; one may be stale, or be no reference at all.
};

TraceRoots readTraceRoots(const Jvm& jvm, Diagnostics& damage);
/// As far as they can be read. It throws nothing.
std::vector<Root> readStrongRoots(const Jvm& jvm, Diagnostics& damage);

}  // namespace jddr::hotspot
