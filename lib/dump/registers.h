#pragma once

#include "dump/dump.h"

namespace jddr {

/// Decodes Linux's elf_gregset_t. Nothing for an unknown CPU or too few bytes.
std::optional<Registers> readElfRegisters(const Target& target, Bytes gregset);

/// Decodes a minidump's CONTEXT. Nothing for an unknown CPU or too few bytes.
std::optional<Registers> readMinidumpRegisters(const Target& target, Bytes context);

}  // namespace jddr
