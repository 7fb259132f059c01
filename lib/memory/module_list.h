#pragma once

#include "memory/saved_memory.h"

namespace jddr {

/// The process's executable and libraries, sorted and disjoint.
std::vector<Module> listModules(const Dump& dump, const SavedMemory& memory);

}  // namespace jddr
