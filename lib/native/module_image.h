#pragma once

#include <vector>

#include "memory/address_space.h"

namespace jddr {

/// A loaded module put back in the order of its ELF file, with no sections: enough for its unwind
/// tables and exported symbols. Empty if it is no ELF file, or the dump lacks its read-only parts.
std::vector<char> rebuildElfFile(const AddressSpace& memory, const Module& module);

}  // namespace jddr
