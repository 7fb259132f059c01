#pragma once

#include "analysis/graph/marking.h"

namespace jddr {

enum class HeldKind { directBuffer, mappedBuffer, zlibStream };

/// "direct_buffer".
std::string_view nameOf(HeldKind kind);

/// Memory outside the heap that Java objects of one kind own, and that one field holds.
struct HeldMemory {
  HeldKind kind = HeldKind::directBuffer;
  std::string holder;  ///< Empty for objects that are dead, and whose memory is not yet freed.
  Tally tally;
  uint64_t uncountedBytes = 0;  ///< Of buffers with no Cleaner, which the JDK's own count lacks.
  Address example = 0;
};

/// Most bytes first. A zlib stream is taken to have the memory of zlib's default settings.
std::vector<HeldMemory> findHeldMemory(const Marking& marking, Work& work);

}  // namespace jddr
