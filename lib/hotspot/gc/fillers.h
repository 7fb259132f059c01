#pragma once

#include <span>
#include <vector>

#include "jvm/jvm.h"

namespace jddr::hotspot {

/// Before 19 the VM closes an allocation buffer, or a gap, with an int[] like any other. Such a
/// filler was never hashed, locked or copied, and nothing refers to it. This finds the int[]s of
/// kLeastFillerLength or more elements of which all that is true, in address order. A real
/// array that matches is garbage, so no live object is ever taken for one. None is found unless
/// every root can be read; `rootDamage` then says why not.
std::vector<Address> findIntArrayFillers(const Jvm& jvm, const Class& intArray,
                                         std::span<const Region> regions, unsigned jobs,
                                         Diagnostics* rootDamage = nullptr);

}  // namespace jddr::hotspot
