#pragma once

#include "dump/mapped_file.h"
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

/// The file on this machine that a module was loaded from.
struct LibraryFile {
  std::string path;  ///< Empty if no file matches.
  std::unique_ptr<MappedFile> file;
  std::vector<MemoryRun> readOnlyRuns;  ///< What the process cannot have changed. Sorted.
  std::string warning;                  ///< Of a file that was refused, or is not sure to match.
};

/// Looks in the dump's archive, under `sysroot`, beside the dump, and at the module's own path.
/// With no build-id the file's layout must match; if the header was left out too, only the first
/// two count.
LibraryFile findLibraryFile(const Dump& dump, const SavedMemory& memory, const Module& module,
                            const std::string& sysroot);

}  // namespace jddr
