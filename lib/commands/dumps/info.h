#pragma once

#include "commands/command.h"

namespace jddr {

/// The `dump`, `vm` and `health` parts of an answer. It fails only if the dump cannot be opened.
void reportInfo(Invocation& invocation);

/// The modules that were loaded from files, which the kernel's vDSO was not.
std::vector<Module> modulesFromFiles(const AddressSpace& memory);

}  // namespace jddr
