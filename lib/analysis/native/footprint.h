#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "jvm/jvm.h"

namespace jddr {

struct FootprintPart {
  std::string_view key;  ///< "java_heap", "unexplained".
  std::string_view label;
  std::optional<uint64_t> bytes;  ///< Nothing if the dump cannot say.
};

/// What the process's writable memory was for. A dump does not say which pages were resident.
struct Footprint {
  uint64_t writableBytes = 0;
  std::vector<FootprintPart> parts;  ///< The last is what the others leave unexplained.
  std::vector<NativeCategory> categories;
};

/// Does not walk the heap.
Footprint measureFootprint(const Jvm& jvm, Diagnostics& diagnostics);

}  // namespace jddr
