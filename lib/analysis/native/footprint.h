#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "analysis/native/held_memory.h"
#include "analysis/native/malloc_heaps.h"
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
  std::optional<uint64_t> touchedStackBytes;  ///< The stacks' pages that are not all zeros.
  std::optional<MallocUsage> malloc;
  std::vector<HeldMemory> held;
  /// But for libraries. Largest first. Only those that were writable count among the parts.
  std::vector<std::pair<std::string, uint64_t>> mappedFiles;
};

/// Does not walk the heap.
Footprint measureFootprint(const Jvm& jvm, Diagnostics& diagnostics);
/// With a `marking`, also what Java objects own outside the heap.
Footprint measureFootprint(const Jvm& jvm, const Marking* marking, Work& work);

}  // namespace jddr
