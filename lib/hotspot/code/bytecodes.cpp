#include "hotspot/code/bytecodes.h"

#include <algorithm>

namespace jddr::hotspot::execution {
namespace {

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

bytecode::OpcodeTable makeOwnTable() {
  constexpr bytecode::OpcodeRun kOwn[] = {
      {op::fastAldc, bytecode::Operand::narrowConstant, "fastaldc:>A"},
      {op::fastAldcWide, bytecode::Operand::constant, "fastaldcw:>A"}};
  bytecode::OpcodeTable table = bytecode::makeOpcodeTable(kOwn);
  for (size_t value = 0; value < table.size(); ++value)
    table[value] = table[standardOpcode(static_cast<uint8_t>(value))];
  return table;
}

}  // namespace

const bytecode::OpcodeTable& opcodeTable() {
  static const bytecode::OpcodeTable table = makeOwnTable();
  return table;
}

Instruction decodeInstruction(Bytes code, unsigned bci) {
  const bytecode::Instruction decoded = bytecode::Code{opcodeTable(), code}.decode(bci);
  const bytecode::Opcode& opcode = *decoded.opcode;
  const bool isFixed = opcode.gives.find_first_of("?0") == std::string_view::npos &&
                       opcode.takes.find('?') == std::string_view::npos;
  const auto slots = [&](std::string_view types) {
    return isFixed ? static_cast<unsigned>(std::ssize(types) + std::ranges::count(types, 'J')) : 0;
  };
  return {opcode.value,          decoded.next - bci,
          code[bci] == op::wide, slots(opcode.takes),
          slots(opcode.gives),   isFixed && opcode.gives == "A",
          decoded.targets,       opcode.flow == bytecode::Opcode::Flow::next};
}

}  // namespace jddr::hotspot::execution
