#pragma once

#include <vector>

#include "hotspot/objects/object_model.h"

namespace jddr::hotspot {

/// The unused part of each thread's allocation buffer, sorted. It includes an object that the
/// thread has made room for but has not yet given a header.
std::vector<AddressRange> readOpenBuffers(const Context& context, const HotSpotObjects& objects,
                                          Diagnostics& damage);

}  // namespace jddr::hotspot
