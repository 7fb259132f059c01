#pragma once

#include "dump/minidump_streams.h"

namespace jddr {

/// Fills in the segments and the mapped files. Returns the file size that they need.
uint64_t readMinidumpMemory(const MinidumpStreams& streams, Dump& dump);

}  // namespace jddr
