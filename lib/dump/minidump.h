#pragma once

#include "dump/dump.h"

namespace jddr {

bool isMinidump(Bytes file);

/// Fills in `dump` from a minidump of Windows, Breakpad, Crashpad or LLDB.
void readMinidump(Bytes file, Dump& dump);

}  // namespace jddr
