#pragma once

#include "jvm/jvm.h"

namespace jddr {

/// How far a group of commands will get on this dump.
struct Ability {
  std::string_view commands;
  std::string_view status;  ///< "works", "partial", "unavailable".
  std::string reason;
};

struct DumpHealth {
  std::optional<uint64_t> heapBytes;  ///< The parts of regions that may hold objects.
  std::optional<uint64_t> missingHeapBytes;
  std::vector<Ability> abilities;
};

/// Opens each part of the VM, but walks no object and no stack. `jvm` is null if there is none or
/// it is `unreadable`. Missing heap goes to `diagnostics`.
DumpHealth checkDumpHealth(const Dump& dump, const Jvm* jvm, bool unreadable,
                           Diagnostics& diagnostics);

}  // namespace jddr
