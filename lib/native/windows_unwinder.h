#pragma once

#include <optional>

#include "native/module_debugger.h"

namespace jddr {

/// One step up a 64-bit Windows stack, by the unwind data in the dump's copy of the module. Nothing
/// if the dump lacks that, or it is no such module. The outermost frame's caller has a `pc` of 0.
std::optional<Registers> windowsCallerOf(const AddressSpace& memory, const Registers& frame,
                                         bool isCaller);

/// The function that holds `address`, if a 64-bit Windows module exports it and has its bounds.
std::optional<NativeSymbol> windowsSymbolAt(const AddressSpace& memory, Address address);

}  // namespace jddr
