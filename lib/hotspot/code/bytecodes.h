#pragma once

#include <vector>

#include "jdk/bytecode/instruction.h"

namespace jddr::hotspot::execution {

/// The opcodes that need more than a row of the table.
namespace op {
constexpr uint8_t ldc = 18, ldcWide = 19, iload = 21, aload = 25, iload0 = 26, aload0 = 42;
constexpr uint8_t aload3 = 45, istore = 54, astore = 58, istore0 = 59, astore3 = 78, dup = 89;
constexpr uint8_t dup2X2 = 94, swap = 95, iinc = 132, ifeq = 153, jump = 167, jsr = 168, ret = 169;
constexpr uint8_t tableSwitch = 170, lookupSwitch = 171, ireturn = 172, returnVoid = 177;
constexpr uint8_t getStatic = 178, putStatic = 179, getField = 180, putField = 181;
constexpr uint8_t invokeVirtual = 182, invokeStatic = 184, invokeDynamic = 186, athrow = 191;
constexpr uint8_t wide = 196, multiANewArray = 197, ifNull = 198, ifNonNull = 199, jumpWide = 200;
constexpr uint8_t jsrWide = 201;
/// HotSpot's own: an `ldc` of a reference, by its index among the resolved ones.
constexpr uint8_t fastAldc = 230, fastAldcWide = 231;
}  // namespace op

/// HotSpot's faster forms are copies of the class file's, whose `value` they have.
const bytecode::OpcodeTable& opcodeTable();

/// One instruction, with HotSpot's faster forms turned back into the class file's.
struct Instruction {
  uint8_t opcode = 0;
  unsigned length = 0;
  bool wide = false;
  /// What it does to the operand stack, if that depends on the opcode alone.
  unsigned poppedSlots = 0;
  unsigned pushedSlots = 0;
  bool pushesReference = false;
  std::vector<unsigned> targets;  ///< Of a branch, a switch or a jsr.
  bool fallsThrough = true;
};

/// Throws CorruptData if the opcode is unknown, or the instruction or a target is out of `code`.
Instruction decodeInstruction(Bytes code, unsigned bci);

}  // namespace jddr::hotspot::execution
