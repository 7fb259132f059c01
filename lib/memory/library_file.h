#pragma once

#include "dump/mapped_file.h"
#include "memory/saved_memory.h"

namespace jddr {

/// The file on this machine that a module was loaded from.
struct LibraryFile {
  std::string path;  ///< Empty if no file matches.
  std::unique_ptr<MappedFile> file;
  std::vector<MemoryRun> readOnlyRuns;  ///< What the process cannot have changed. Sorted.
  std::string warning;                  ///< Of a file that was refused, or is not sure to match.
};

/// Looks in the dump's archive, under `sysroot`, beside the dump, and at the module's own path.
/// With no build-id the file's layout must match; with no header either, only the first two count.
LibraryFile findLibraryFile(const Dump& dump, const SavedMemory& memory, const Module& module,
                            const std::string& sysroot);

}  // namespace jddr
