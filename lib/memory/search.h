#pragma once

#include <functional>
#include <string_view>

#include "memory/address_space.h"

namespace jddr {

/// Visits each place in the dump file's own memory where `pattern` starts within `range`, at a
/// multiple of `alignment`, in address order, until `visit` returns false.
void searchMemory(const AddressSpace& memory, std::string_view pattern, AddressRange range,
                  uint64_t alignment, Progress& progress,
                  const std::function<bool(Address)>& visit);

}  // namespace jddr
