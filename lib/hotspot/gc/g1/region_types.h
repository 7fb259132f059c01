#pragma once

#include <span>

#include "hotspot/gc/spaces.h"
#include "structures/hotspot/regions.h"

namespace jddr::hotspot {

struct G1Region {
  uint32_t index = 0;
  Bytes structure;  ///< All of its HeapRegion, for the fields that are not exported.
  Space space;
};

enum class G1RegionType {
  free,
  eden,
  survivor,
  old,
  startsHumongous,
  continuesHumongous,
  permanentArchive,
  collectedArchive,  ///< Its objects never move, but they can die.
};

std::string_view nameOf(G1RegionType type);

class G1RegionTypes {
 public:
  /// Throws Unanswerable if the type is neither exported nor to be found.
  G1RegionTypes(const Context& context, std::span<const G1Region> regions);

  /// Throws CorruptData.
  G1RegionType of(const G1Region& region) const;
  /// Where the fields after the type start.
  uint64_t endOffset() const { return offset_ + sizeof(uint32_t); }

 private:
  /// The defaults are those of 8, which does not export them (heapRegionType.hpp).
  struct Tags {
    uint64_t free = 0;
    uint64_t eden = 2;
    uint64_t survivor = 3;
    uint64_t startsHumongous = 4;
    uint64_t continuesHumongous = 5;
    uint64_t oldMask = 8;
    uint64_t archiveMask = 0;
  };

  std::optional<G1RegionType> typeAt(const G1Region& region, uint64_t offset) const;
  uint64_t findUnexportedOffset(std::span<const G1Region> regions) const;

  std::endian byteOrder_;
  Tags tags_;
  uint64_t offset_ = 0;
};

}  // namespace jddr::hotspot
