#pragma once

#include <optional>
#include <string_view>

#include "memory/address_space.h"

namespace jddr {

/// The address of a symbol that a loaded ELF or PE module exports, or nothing if it exports none
/// of that name. Throws CorruptData if the dump lacks the module's tables.
std::optional<Address> findExport(const AddressSpace& memory, const Module& module,
                                  std::string_view name);

}  // namespace jddr
