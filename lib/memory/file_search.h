#pragma once

#include <memory>

#include "dump/dump.h"
#include "dump/mapped_file.h"

namespace jddr {

/// Where a file that the process had at `path` may be: in the dump's archive and under `sysroot`;
/// unless `onlyGiven`, also at that path and beside the dump.
std::vector<PackedFile> placesOfFile(const Dump& dump, const std::string& path,
                                     const std::string& sysroot, bool onlyGiven = false);

/// Null unless `path` is a regular file that can be read. A device is never opened.
std::unique_ptr<MappedFile> tryMapFile(const std::string& path);

}  // namespace jddr
