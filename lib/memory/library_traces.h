#pragma once

#include "memory/loaded_elf.h"
#include "memory/saved_memory.h"

namespace jddr {

struct LibraryMatch {
  std::string refusal;  ///< Why the file is not the module's; empty if it is taken.
  std::string doubt;    ///< What the match rests on, if that is no proof.
};

/// Compares a file with what a core still shows of a module whose build-id and dynamic section are
/// gone: the sizes in its table of files, any read-only pages, and the threads' return addresses.
LibraryMatch matchByTraces(const Dump& dump, const SavedMemory& memory, const Module& module,
                           const LoadedElf& elf, const std::vector<MemoryRun>& readOnlyRuns);

}  // namespace jddr
