#include "hotspot/code/bytecodes.h"

#include <fmt/format.h>

#include <array>
#include <string_view>

#include "base/errors.h"
#include "base/target.h"

namespace jddr::hotspot::execution {
namespace {

// Four characters for each opcode: its length, the slots that it pops, what it pushes (that many
// slots, or a Reference), and a space. A dash depends on the operands.
constexpr std::string_view kOpcodeEffects =
    "100 10R 101 101 101 101 101 101 101 102 "  // 0: nop, aconst_null, iconst, lconst_0
    "102 101 101 101 102 102 201 301 2-- 3-- "  // 10: fconst, dconst, bipush, sipush, ldc
    "302 201 202 201 202 20R 101 101 101 101 "  // 20: ldc2_w, loads
    "102 102 102 102 101 101 101 101 102 102 "  // 30
    "102 102 10R 10R 10R 10R 121 122 121 122 "  // 40: array loads from 46
    "12R 121 121 121 210 220 210 220 210 110 "  // 50: stores from 54
    "110 110 110 120 120 120 120 110 110 110 "  // 60
    "110 120 120 120 120 110 110 110 110 130 "  // 70: array stores from 79
    "140 130 140 130 130 130 130 110 120 1-- "  // 80: pop, pop2, dup
    "1-- 1-- 1-- 1-- 1-- 1-- 121 142 121 142 "  // 90: swap, add
    "121 142 121 142 121 142 121 142 121 142 "  // 100: sub, mul, div
    "121 142 121 142 121 142 111 122 111 122 "  // 110: rem, neg
    "121 132 121 132 121 132 121 142 121 142 "  // 120: shifts, and, or
    "121 142 300 112 111 112 121 121 122 111 "  // 130: xor, iinc, conversions
    "112 112 121 122 121 111 111 111 141 121 "  // 140: comparisons from 148
    "121 141 141 310 310 310 310 310 310 320 "  // 150: branches from 153
    "320 320 320 320 320 320 320 300 301 200 "  // 160: goto, jsr, ret
    "-10 -10 110 120 110 120 110 100 3-- 3-- "  // 170: switches, returns, static fields
    "3-- 3-- 3-- 3-- 3-- 5-- 5-- 30R 21R 31R "  // 180: fields, invocations, new
    "111 110 31R 311 110 110 --- 4-- 310 310 "  // 190: arraylength ... ifnonnull
    "500 501 ";                                 // 200: goto_w, jsr_w

// HotSpot's own opcodes, in the order of interpreter/bytecodes.hpp. One that stands for a sequence
// leaves the later instructions in place.
uint8_t standardOpcode(uint8_t opcode) {
  constexpr uint8_t kFirstGet = 203, kFirstPut = 211, kFirstOther = 220;
  constexpr std::array kOthers = {
      op::aload0,   op::aload0,       op::aload0,        op::aload0,        op::iload,
      op::iload,    op::iload,        op::invokeVirtual, op::lookupSwitch,  op::lookupSwitch,
      op::fastAldc, op::fastAldcWide, op::returnVoid,    op::invokeVirtual, op::getField,
      op::putField, op::aload0,       op::iload};
  if (opcode < kFirstGet || opcode >= kFirstOther + kOthers.size()) return opcode;
  if (opcode < kFirstOther) return opcode < kFirstPut ? op::getField : op::putField;
  return kOthers[opcode - kFirstOther];
}

std::string_view effectOf(uint8_t opcode) {
  if (opcode == op::fastAldc) return "20R";
  if (opcode == op::fastAldcWide) return "30R";
  if (opcode > op::jsrWide) throw CorruptData(0, fmt::format("opcode {} is unknown", opcode));
  return kOpcodeEffects.substr(opcode * size_t{4}, 3);
}

template <class Integer>
Integer operandAt(Bytes code, uint64_t at) {
  if (at + sizeof(Integer) > code.size())
    throw CorruptData(0, "an instruction runs past the method's end");
  return load<Integer>(&code[at], std::endian::big);
}

unsigned branchTarget(Bytes code, unsigned bci, int64_t distance) {
  if (static_cast<uint64_t>(bci + distance) >= code.size())
    throw CorruptData(0, "a branch leaves the method");
  return static_cast<unsigned>(bci + distance);
}

void decodeSwitch(Bytes code, unsigned bci, Instruction& instruction) {
  const uint64_t operands = alignUp(bci + 1, 4);
  const auto operand = [&](int64_t index) -> int64_t {
    return operandAt<int32_t>(code, operands + 4 * static_cast<uint64_t>(index));
  };
  const bool isTable = instruction.opcode == op::tableSwitch;
  const int64_t cases = std::max<int64_t>(0, isTable ? operand(2) - operand(1) + 1 : operand(1));
  const int64_t end = isTable ? 3 + cases : 2 + 2 * cases;
  instruction.targets.push_back(branchTarget(code, bci, operand(0)));
  for (int64_t index = 3; index < end; index += isTable ? 1 : 2)
    instruction.targets.push_back(branchTarget(code, bci, operand(index)));
  instruction.length = static_cast<unsigned>(operands + 4 * static_cast<uint64_t>(end) - bci);
}

}  // namespace

Instruction decodeInstruction(Bytes code, unsigned bci) {
  Instruction instruction;
  instruction.wide = operandAt<uint8_t>(code, bci) == op::wide;
  const uint8_t opcode = standardOpcode(operandAt<uint8_t>(code, bci + (instruction.wide ? 1 : 0)));
  const std::string_view effect = effectOf(opcode);
  const auto digit = [](char text) { return text == '-' ? 0U : static_cast<unsigned>(text - '0'); };
  instruction.opcode = opcode;
  instruction.length = digit(effect[0]) * (instruction.wide ? 2 : 1);
  instruction.poppedSlots = digit(effect[1]);
  instruction.pushesReference = effect[2] == 'R';
  instruction.pushedSlots = instruction.pushesReference ? 1 : digit(effect[2]);

  if (opcode == op::tableSwitch || opcode == op::lookupSwitch) {
    decodeSwitch(code, bci, instruction);
  } else if (opcode == op::jumpWide || opcode == op::jsrWide) {
    instruction.targets = {branchTarget(code, bci, operandAt<int32_t>(code, bci + 1))};
  } else if ((opcode >= op::ifeq && opcode <= op::jsr) || opcode == op::ifNull ||
             opcode == op::ifNonNull) {
    instruction.targets = {branchTarget(code, bci, operandAt<int16_t>(code, bci + 1))};
  }
  instruction.fallsThrough = (opcode < op::jump || opcode > op::returnVoid) &&
                             opcode != op::athrow && opcode < op::jumpWide;
  instruction.fallsThrough |= opcode >= op::fastAldc;
  if (instruction.length == 0 || bci + instruction.length > code.size())
    throw CorruptData(0, "an instruction runs past the method's end");
  return instruction;
}

}  // namespace jddr::hotspot::execution
