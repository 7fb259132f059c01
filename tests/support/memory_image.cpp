#include "support/memory_image.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace jddr::test {

void MemoryImage::map(AddressRange range) { mappings_[range.start].resize(range.size()); }

Address MemoryImage::allocate(uint64_t bytes, uint64_t alignment) {
  std::vector<uint8_t>& arena = mappings_[kArenaBase];
  const Address start = alignUp(kArenaBase + arena.size(), alignment);
  arena.resize(start + bytes - kArenaBase);
  return start;
}

Address MemoryImage::allocateText(std::string_view text) {
  const Address start = allocate(text.size() + 1);
  writeBytes(start, text);
  return start;
}

uint8_t& MemoryImage::byteAt(Address address) {
  auto mapping = mappings_.upper_bound(address);
  if (mapping == mappings_.begin()) throw std::out_of_range("a write below every mapping");
  --mapping;
  return mapping->second.at(address - mapping->first);
}

void MemoryImage::write(Address address, uint64_t value, unsigned bytes) {
  const bool little = target_.byteOrder == std::endian::little;
  for (unsigned i = 0; i < bytes; ++i)
    byteAt(address + (little ? i : bytes - 1 - i)) = static_cast<uint8_t>(value >> (8 * i));
}

void MemoryImage::writeBytes(Address address, std::string_view bytes) {
  while (!bytes.empty()) {
    uint8_t* const first = &byteAt(address);
    const auto& [start, mapping] = *std::prev(mappings_.upper_bound(address));
    const size_t count = std::min<size_t>(bytes.size(), start + mapping.size() - address);
    std::memcpy(first, bytes.data(), count);
    bytes.remove_prefix(count);
    address += count;
  }
}

Dump MemoryImage::toDump() const {
  const auto copy = std::make_shared<const std::map<Address, std::vector<uint8_t>>>(mappings_);
  Dump dump{.path = "synthetic", .target = target_, .operatingSystem = "linux", .storage = copy};
  for (const auto& [start, bytes] : *copy)
    dump.segments.push_back(
        {.range = {start, start + bytes.size()}, .saved = bytes, .writable = true});
  return dump;
}

}  // namespace jddr::test
