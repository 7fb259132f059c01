#pragma once

#include <functional>

#include "dump/dump.h"

namespace jddr {

/// Decodes a word for each of `names`, which spaces separate and the result refers to; "-" skips
/// one.
std::optional<Registers> readRegisters(const Target& target, Bytes bytes, std::string_view names);

/// Decodes Linux's elf_gregset_t. Nothing for an unknown CPU or too few bytes.
std::optional<Registers> readElfRegisters(const Target& target, Bytes gregset);

/// Decodes a minidump's CONTEXT. Nothing for an unknown CPU or too few bytes.
std::optional<Registers> readMinidumpRegisters(const Target& target, Bytes context);

/// The CPU's registers for whose names `valueOf` has a value. Nothing if the pc is not among them.
std::optional<Registers> readNamedRegisters(
    const Target& target,
    const std::function<std::optional<uint64_t>(std::string_view name)>& valueOf);

}  // namespace jddr
