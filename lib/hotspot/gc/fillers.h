#pragma once

#include <span>
#include <vector>

#include "jvm/jvm.h"

namespace jddr::hotspot {

/// Before 19 the VM closes an allocation buffer, or a gap, with an int[] like any other. Such a
/// filler was never hashed, locked or copied, and nothing refers to it. This finds the int[]s of
/// kLeastFillerLength or more elements of which all that is true, in address order.
std::vector<Address> findIntArrayFillers(const Jvm& jvm, const Class& intArray,
                                         std::span<const Region> regions, unsigned jobs);

}  // namespace jddr::hotspot
