#pragma once

#include <list>

#include "dump/dump.h"
#include "dump/scratch_file.h"

namespace jddr {

/// What came out of a compressed file, an archive or a pipe.
struct Unpacked {
  std::list<ScratchFile> files;
  std::string dumpPath;
  std::string container;
  std::vector<PackedFile> packedFiles;
  Diagnostics damage;
};

/// Unpacks the first dump in an open file, and the libraries that came with it. Throws
/// Unanswerable, saying what the file `name` is instead, if it holds none.
Unpacked unpackDump(int descriptor, const std::string& name, Progress& progress);

}  // namespace jddr
