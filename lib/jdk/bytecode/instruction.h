#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/address.h"

namespace jddr::bytecode {

/// What follows an opcode.
enum class Operand : uint8_t {
  none,
  byte,
  shortInteger,
  local,
  wideLocal,
  increment,
  wideIncrement,
  narrowConstant,  ///< A one-byte index into the constant pool.
  constant,
  dimensions,
  staticSplit,  ///< An index into a table of constant pool indexes.
  specialSplit,
  callSite,
  branch,
  wideBranch,
  table,
  lookup,
  padding,
  widened,  ///< Another instruction, whose operands have twice their size.
};

/// An instruction of the class file, or one that a VM has rewritten it to.
struct Opcode {
  enum class Flow : uint8_t { next, jump, leave, subroutine };
  enum class Access : uint8_t { none, load, store };

  std::string_view name;  ///< As OpenJ9 spells it. Empty if there is no such instruction.
  Operand operand = Operand::none;
  Flow flow = Flow::next;
  /// The operand stack before and after, as "AI>J". A is a reference, I a one-slot and J a two-slot
  /// scalar, and ? what the constant pool says. A digit is a slot that is only moved.
  std::string_view takes;
  std::string_view gives;
  Access access = Access::none;
  uint8_t impliedLocal = 0;  ///< Where there is no operand.
  uint8_t unusedBytes = 0;   ///< After the operand.
  uint8_t value = 0;
};

/// Consecutive opcodes of one form, each as "name:takes>gives". One with no name does not exist.
struct OpcodeRun {
  uint8_t first;
  Operand operand;
  std::string_view opcodes;
  Opcode::Flow flow = Opcode::Flow::next;
  Opcode::Access access = Opcode::Access::none;
  uint8_t unusedBytes = 0;
};

using OpcodeTable = std::array<Opcode, 256>;

/// The class file's opcodes, with a VM's own added or in their places.
OpcodeTable makeOpcodeTable(std::span<const OpcodeRun> own);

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
