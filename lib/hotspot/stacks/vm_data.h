#pragma once

#include <vector>

#include "types/context.h"

namespace jddr::hotspot::execution {

/// libjvm's variables, as far as the dump has them. The few that we need and that vmStructs does
/// not name are found there by their values.
std::vector<AddressRange> vmVariables(const Context& context);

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

}  // namespace jddr::hotspot::execution
