#pragma once

#include <vector>

#include "memory/address_space.h"
#include "openj9/code/opcodes.h"

namespace jddr::openj9::code {

struct Instruction {
  const Opcode* opcode = nullptr;
  uint32_t bci = 0;
  uint32_t next = 0;
  uint32_t index = 0;     ///< Of a local, a constant or a call site.
  int32_t immediate = 0;  ///< A value, an increment or a count of dimensions.
  /// Where it may jump. A switch's default comes first, then one target for each of `keys`.
  std::vector<uint32_t> targets;
  std::vector<int32_t> keys;
};

/// Throws CorruptData unless an instruction lies at `bci`, with all its targets in `bytecodes`.
Instruction decodeInstruction(const AddressSpace& memory, AddressRange bytecodes, uint32_t bci);

}  // namespace jddr::openj9::code
