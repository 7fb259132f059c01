#pragma once

#include "dump/mapped_file.h"
#include "memory/saved_memory.h"

namespace jddr {

/// The file on this machine that a module was loaded from.
struct LibraryFile {
  std::string path;  ///< Empty if no file has the module's build-id.
  std::unique_ptr<MappedFile> file;
  std::vector<MemoryRun> readOnlyRuns;  ///< What the process cannot have changed. Sorted.
  std::string refusal;                  ///< Names a file that was found with another build-id.
};

/// Looks in the dump's archive, under `sysroot`, beside the dump, and at the module's own path.
LibraryFile findLibraryFile(const Dump& dump, const Module& module, const std::string& sysroot);

}  // namespace jddr
