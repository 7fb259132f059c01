#include "memory/loaded_pe.h"

namespace jddr {

AddressRange LoadedPe::directory(Directory which) const {
  constexpr uint16_t kNarrowImage = 0x10b;
  const Address optionalHeader = follow(base_ + 0x3c) + 24;
  const Address entry = optionalHeader + 8 * static_cast<uint64_t>(which) +
                        (memory_.read<uint16_t>(optionalHeader) == kNarrowImage ? 96 : 112);
  return {follow(entry), follow(entry) + memory_.read<uint32_t>(entry + 4)};
}

uint64_t LoadedPe::exportCount(AddressRange exports) const {
  constexpr uint32_t kOrdinals = 1 << 16;
  return exports.empty() ? 0 : std::min(memory_.read<uint32_t>(exports.start + 24), kOrdinals);
}

std::string_view LoadedPe::exportName(AddressRange exports, uint64_t index) const {
  return memory_.readCString(follow(follow(exports.start + 32) + 4 * index));
}

Address LoadedPe::exportAddress(AddressRange exports, uint64_t index) const {
  const uint64_t ordinal = memory_.read<uint16_t>(follow(exports.start + 36) + 2 * index);
  return follow(follow(exports.start + 28) + 4 * ordinal);
}

std::optional<Address> LoadedPe::findExport(std::string_view name) const {
  const AddressRange exports = directory(Directory::exports);
  for (uint64_t low = 0, high = exportCount(exports); low < high;) {
    const uint64_t middle = (low + high) / 2;
    const auto order = exportName(exports, middle) <=> name;
    if (std::is_lt(order)) low = middle + 1;
    if (std::is_gt(order)) high = middle;
    if (std::is_neq(order)) continue;
    const Address address = exportAddress(exports, middle);
    // An address inside the directory is the name of another library's export.
    return exports.contains(address) ? std::nullopt : std::optional(address);
  }
  return std::nullopt;
}

std::string_view LoadedPe::exportedNameOf(Address function) const {
  const AddressRange exports = directory(Directory::exports);
  for (uint64_t index = 0, count = exportCount(exports); index < count; ++index)
    if (exportAddress(exports, index) == function) return exportName(exports, index);
  return {};
}

}  // namespace jddr
