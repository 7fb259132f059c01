#pragma once

#include <string>
#include <vector>

#include "jvm/jvm.h"

namespace jddr::openj9 {

/// A live block from the port library's allocator, which puts a J9MemTag on either side of it.
struct Allocation {
  AddressRange range;  ///< The caller's bytes.
  Address header = 0;
  std::string_view callSite;  ///< "segment.c:238".
  std::string_view category;
  std::string_view damage;  ///< What is wrong with its tags; empty if nothing is.
};

struct Allocations {
  std::vector<Allocation> blocks;  ///< By address. A block may lie inside another.
};

/// Searches memory for tags. Each damaged block is also a diagnostic.
Allocations findAllocations(const Jvm& jvm, Work& work);

struct CallSiteTotal {
  std::string_view callSite;
  uint64_t blocks = 0;
  uint64_t bytes = 0;
  uint64_t largestBytes = 0;
};

/// Most bytes first.
std::vector<CallSiteTotal> totalByCallSite(const Allocations& allocations);

}  // namespace jddr::openj9
