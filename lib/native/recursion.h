#pragma once

#include "native/unwinder.h"

namespace jddr {

/// If `frames` end in many turns of one cycle, keeps the first turn, with its count, and gives the
/// registers of the last frame of the last turn. The turns that were not yet unwound are counted by
/// their return addresses, so that an overflowed stack costs little more than any other.
std::optional<Registers> foldRecursion(const AddressSpace& memory,
                                       std::vector<NativeFrame>& frames);

}  // namespace jddr
