#pragma once

#include "memory/address_space.h"

namespace jddr {

/// What glibc's malloc has taken from the system. Chunks in its threads' caches count as in use.
struct MallocUsage {
  uint64_t heaps = 0;  ///< Those of the arenas.
  uint64_t inUseBytes = 0;
  uint64_t freeBytes = 0;
  std::vector<AddressRange> ranges;  ///< With the blocks that have mappings of their own.
};

/// glibc does not describe itself, so a mapping counts as a heap only if its chunks lead exactly to
/// its end. Nothing if there is none, as under another allocator. `others` are not searched.
std::optional<MallocUsage> measureMalloc(const AddressSpace& memory,
                                         std::span<const AddressRange> others, Progress& progress);

}  // namespace jddr
