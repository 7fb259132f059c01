#pragma once

#include <vector>

#include "jvm/vm_info.h"
#include "types/context.h"

namespace jddr::hotspot {

/// The committed memory in each category of Native Memory Tracking; nothing if that was off.
/// `codeCacheBytes` is the size of the code cache's reservation.
std::vector<NativeCategory> readTrackingSummary(const Context& context, uint64_t codeCacheBytes,
                                                Diagnostics& damage);

/// The C string of up to 63 bytes at an address that may hold anything; otherwise empty.
std::string_view shortTextAt(const AddressSpace& memory, Address address);

}  // namespace jddr::hotspot
