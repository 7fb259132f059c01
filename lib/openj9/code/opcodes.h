#pragma once

#include <cstdint>
#include <string_view>

namespace jddr::openj9::code {

/// What follows an opcode. A ROM class keeps operands in the target's byte order.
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
};

/// An instruction of OpenJ9's bytecode, which is the class file's with some rewritten.
struct Opcode {
  enum class Flow : uint8_t { next, jump, leave };
  enum class Access : uint8_t { none, load, store };

  std::string_view name;  ///< As the VM spells it. Empty if there is no such instruction.
  Operand operand = Operand::none;
  Flow flow = Flow::next;
  /// The operand stack before and after, as "AI>J". A is a reference, I a one-slot and J a two-slot
  /// scalar, and ? what the constant pool says. A digit is a slot that is only moved.
  std::string_view takes;
  std::string_view gives;
  Access access = Access::none;
  uint8_t impliedLocal = 0;  ///< Where there is no operand.
};

const Opcode& opcodeOf(uint8_t value);

}  // namespace jddr::openj9::code
