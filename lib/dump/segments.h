#pragma once

#include "dump/dump.h"

namespace jddr {

/// The segment at `start`, whose first `savedBytes` the file should hold at `fileOffset`.
Segment segmentInFile(Bytes file, uint64_t fileOffset, uint64_t savedBytes, Address start,
                      uint64_t memoryBytes);

/// Sorts the segments and trims their overlaps. Returns whether there were any.
bool makeSegmentsDisjoint(std::vector<Segment>& segments);

}  // namespace jddr
