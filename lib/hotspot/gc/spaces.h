#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/diagnostics.h"
#include "hotspot/gc/mark_bitmap.h"
#include "types/context.h"

namespace jddr::hotspot {

/// A space, region or page, as its collector describes it.
struct Space {
  enum class Layout {
    contiguous,  ///< Objects follow one another, but for the threads' open buffers.
    oneObject,   ///< A humongous object, and perhaps a filler.
    freeChunks,  ///< CMS: objects and free chunks.
    unparsable,  ///< Only a reference tells an object from stale bytes.
  };

  AddressRange range;
  AddressRange used;
  std::string_view kind;
  Address descriptor = 0;
  Layout layout = Layout::contiguous;
  /// In the range that this covers, whatever is not marked is dead and may be unparsable.
  std::optional<MarkBitmap> marks;
  bool evacuating = false;  ///< Its objects are being copied while the program runs.
  bool sweeping = false;    ///< Its dead objects may refer to freed memory.
};

/// Sorted and disjoint. Throws Unanswerable for a collector that is not known.
std::vector<Space> readSpaces(const Context& context, Diagnostics& damage);

/// Checks that `top` lies between the ends. Throws CorruptData.
Space makeSpace(std::string_view kind, Address descriptor, AddressRange range, Address top);

// One for each collector.
std::vector<Space> readSerialSpaces(const Context& context, Diagnostics& damage);
std::vector<Space> readCmsSpaces(const Context& context, Diagnostics& damage);
std::vector<Space> readParallelSpaces(const Context& context, Diagnostics& damage);
std::vector<Space> readEpsilonSpaces(const Context& context, Diagnostics& damage);
std::vector<Space> readG1Spaces(const Context& context, Diagnostics& damage);
std::vector<Space> readShenandoahSpaces(const Context& context, Diagnostics& damage);
std::vector<Space> readZSpaces(const Context& context, Diagnostics& damage);

/// Adds a region that continues a humongous object to the one before it. Throws CorruptData.
void joinHumongous(std::vector<Space>& spaces, const Space& continuation);

}  // namespace jddr::hotspot
