#include "hotspot/gc/g1/region_types.h"

namespace jddr::hotspot {

std::string_view nameOf(G1RegionType type) {
  switch (type) {
    case G1RegionType::free: return "free";
    case G1RegionType::eden: return "eden";
    case G1RegionType::survivor: return "survivor";
    case G1RegionType::old: return "old";
    case G1RegionType::startsHumongous:
    case G1RegionType::continuesHumongous: return "humongous";
    case G1RegionType::permanentArchive:
    case G1RegionType::collectedArchive: break;
  }
  return "archive";
}

G1RegionTypes::G1RegionTypes(const Context& context, std::span<const G1Region> regions)
    : byteOrder_(context.target().byteOrder) {
  using Exported = G1HeapRegionTypePointer;
  if (const auto offset = G1HeapRegionPointer::_typeOffset(context)) {
    offset_ = *offset + Exported::_tagOffset(context);
    tags_ = {Exported::FreeTag(context),
             Exported::EdenTag(context),
             Exported::SurvTag(context),
             Exported::StartsHumongousTag(context),
             Exported::ContinuesHumongousTag(context),
             Exported::OldMask(context),
             Exported::ArchiveMask(context).value_or(0)};
  } else if (!regions.empty()) {
    offset_ = findUnexportedOffset(regions);
    context.noteRecognised("the types of G1's regions");
  }
}

// In 8 the type comes two ints after the region's own index. The place counts only if every region
// has its index there, and a known type that is free only if the region is unused.
uint64_t G1RegionTypes::findUnexportedOffset(std::span<const G1Region> regions) const {
  constexpr uint64_t kIndexToType = 8;
  for (uint64_t at = 0; at + kIndexToType < regions[0].structure.size(); at += sizeof(uint32_t)) {
    const auto fits = [&](const G1Region& region) {
      const auto type = typeAt(region, at + kIndexToType);
      return type && load<uint32_t>(&region.structure[at], byteOrder_) == region.index &&
             (type != G1RegionType::free || region.space.used.empty());
    };
    // One region may be damaged, or be changing its type.
    const auto fitting = static_cast<size_t>(std::ranges::count_if(regions, fits));
    if (fitting >= regions.size() - (regions.size() > 2 ? 1 : 0)) return at + kIndexToType;
  }
  throw Unanswerable("G1 cannot be walked in this VM: the types of its regions cannot be found");
}

std::optional<G1RegionType> G1RegionTypes::typeAt(const G1Region& region, uint64_t offset) const {
  constexpr uint32_t kMaxTag = 0xFF;
  constexpr uint32_t kClosedArchive = 1;
  if (offset + sizeof(uint32_t) > region.structure.size()) return std::nullopt;
  const auto tag = load<uint32_t>(&region.structure[offset], byteOrder_);
  if (tag == tags_.free) return G1RegionType::free;
  if (tag == tags_.eden) return G1RegionType::eden;
  if (tag == tags_.survivor) return G1RegionType::survivor;
  if (tag == tags_.startsHumongous) return G1RegionType::startsHumongous;
  if (tag == tags_.continuesHumongous) return G1RegionType::continuesHumongous;
  if (tag == tags_.oldMask) return G1RegionType::old;
  if (tag > kMaxTag || (tag & tags_.archiveMask) == 0) return std::nullopt;
  // 11, whose archive regions also count as old, collects none of them.
  return (tag & (tags_.oldMask | kClosedArchive)) != 0 ? G1RegionType::permanentArchive
                                                       : G1RegionType::collectedArchive;
}

G1RegionType G1RegionTypes::of(const G1Region& region) const {
  if (const auto type = typeAt(region, offset_)) return *type;
  throw CorruptData(region.space.descriptor, "its type is none of G1's");
}

}  // namespace jddr::hotspot
