#pragma once

#include "memory/saved_memory.h"

namespace jddr {

/// The process's executable and libraries, sorted and disjoint.
std::vector<Module> listModules(const Dump& dump, const SavedMemory& memory);

/// One library in the dynamic loader's list.
struct LinkMapEntry {
  uint64_t bias = 0;
  Address dynamicSection = 0;
  std::string path;  ///< Empty for the executable, and where the dump lacks the name.
};

/// The list that an executable's dynamic section leads to, through DT_DEBUG and r_debug. Empty if
/// `executableData`, which is searched for that section, leads to none.
std::vector<LinkMapEntry> readLinkMap(const Target& target, const SavedMemory& memory,
                                      AddressRange executableData);

}  // namespace jddr
