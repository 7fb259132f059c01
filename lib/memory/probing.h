#pragma once

#include "memory/address_space.h"

// For memory that may hold anything, where a gap or nonsense is no damage.
namespace jddr {

/// The printable text at `address`, if a NUL ends it within `maxBytes`. Otherwise empty.
std::string_view probeText(const AddressSpace& memory, Address address, size_t maxBytes = 4096);

/// The text that the word at `pointer` leads to, if that is a constant in a module.
std::string_view probeConstantText(const AddressSpace& memory, Address pointer);

/// 0 in a gap.
inline uint64_t probeWord(const AddressSpace& memory, Address address) {
  return memory.tryReadWord(address).value_or(0);
}
inline uint32_t probeInt(const AddressSpace& memory, Address address) {
  return memory.has(address, 4) ? memory.read<uint32_t>(address) : 0;
}

/// The saved part of the mapping that holds a stack pointer, from there up.
AddressRange stackAbove(const AddressSpace& memory, Address sp, uint64_t maxBytes = 8 << 20);

/// The last place in `range` where `text` stands, or 0.
Address findLastText(const AddressSpace& memory, AddressRange range, std::string_view text);

/// Calls `visit(address, word)` for each aligned word of `range` that the dump has.
template <class Visit>
void forEachWord(const AddressSpace& memory, AddressRange range, const Visit& visit) {
  const Target& target = memory.target();
  for (Address address = alignUp(range.start, target.pointerSize); address < range.end;) {
    const Bytes bytes = memory.bytesFrom(address);
    const uint64_t count =
        std::min<uint64_t>(bytes.size(), range.end - address) / target.pointerSize;
    if (count == 0) return;
    for (uint64_t i = 0; i < count; ++i, address += target.pointerSize)
      visit(address,
            loadUnsigned(&bytes[i * target.pointerSize], target.pointerSize, target.byteOrder));
  }
}

}  // namespace jddr
