#pragma once

#include <bit>
#include <vector>

#include "base/address.h"
#include "jdk/bytecode/opcodes.h"

namespace jddr::bytecode {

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

/// A method's bytecodes, as one VM keeps them.
struct Code {
  const OpcodeTable& opcodes;
  Bytes bytes;
  std::endian operandOrder = std::endian::big;
  Address address = 0;  ///< For messages.

  /// Throws CorruptData unless an instruction lies at `bci`, with all its targets in `bytes`.
  Instruction decode(uint32_t bci) const;
};

}  // namespace jddr::bytecode
