#pragma once

#include <optional>

#include "memory/address_space.h"

namespace jddr {

/// Whether `address` is in code, or in memory of a dump that does not record permissions.
bool mayBeExecutable(const AddressSpace& memory, Address address);

/// The likely `pc`, `sp` and `fp` of the caller of a frame that has no unwind table: by the frame
/// pointer or the back chain, or else the nearest word on the stack that could be a return address.
std::optional<Registers> guessCaller(const AddressSpace& memory, const Registers& frame);

}  // namespace jddr
