#pragma once

#include "dump/dump.h"

namespace jddr {

/// Reads the bytes of an ELF core or a minidump, which the caller keeps alive. `path` is for
/// messages. Throws Unanswerable, saying what they are instead, for anything else.
Dump readDump(Bytes file, const std::string& path, const Diagnostics& unpackingDamage = {});

}  // namespace jddr
