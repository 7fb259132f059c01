#include "openj9/code/rom_method.h"

namespace jddr::openj9::code {
namespace {

using Flow = Opcode::Flow;
using Access = Opcode::Access;

// See runtime/oti/bcnames.h.
constexpr bytecode::OpcodeRun kOwnOpcodes[] = {
    {20, Operand::constant, "ldc2lw:>J"},
    {168, Operand::none, ":> :>"},  // Subroutines are inlined as a class is loaded.
    {172, Operand::none, "return0:> return1:> return2:> syncReturn0:> syncReturn1:> syncReturn2:>",
     Flow::leave},
    {185, Operand::constant, "invokeinterface:A?>?"},
    {186, Operand::callSite, "invokedynamic:?>?"},
    {196, Operand::none, ":>"},
    {201, Operand::none, ":>"},
    {213, Operand::wideIncrement, "iincw:>", Flow::next, Access::load, 1},
    // The next two and invokeinterface2 are only hints: the rest of the sequence still follows.
    {215, Operand::none, "aload0getfield:>A", Flow::next, Access::load},
    {216, Operand::constant, "newdup:>A"},
    {217, Operand::wideLocal, "iloadw:>I lloadw:>J floadw:>I dloadw:>J aloadw:>A", Flow::next,
     Access::load, 1},
    {222, Operand::wideLocal, "istorew:I> lstorew:J> fstorew:I> dstorew:J> astorew:A>", Flow::next,
     Access::store, 1},
    {228, Operand::none, "returnFromConstructor:> genericReturn:>", Flow::leave},
    {231, Operand::padding, "invokeinterface2:>"},
    {232, Operand::constant, "invokehandle:A?>? invokehandlegeneric:A?>?"},
    {234, Operand::staticSplit, "invokestaticsplit:?>?"},
    {235, Operand::specialSplit, "invokespecialsplit:A?>?"},
    {236, Operand::none, "returnC:> returnS:> returnB:> returnZ:>", Flow::leave},
    {249, Operand::constant, "ldc2dw:>J"},
    {250, Operand::none, "asyncCheck:>"},
};

const bytecode::OpcodeTable& opcodeTable() {
  static const bytecode::OpcodeTable table = bytecode::makeOpcodeTable(kOwnOpcodes);
  return table;
}

}  // namespace

bytecode::Code codeAt(const AddressSpace& memory, AddressRange bytecodes) {
  return {opcodeTable(), memory.bytes(bytecodes.start, bytecodes.size()), memory.target().byteOrder,
          bytecodes.start};
}

const Opcode& opcodeOf(uint8_t value) { return opcodeTable()[value]; }

Instruction decodeInstruction(const AddressSpace& memory, AddressRange bytecodes, uint32_t bci) {
  return codeAt(memory, bytecodes).decode(bci);
}

}  // namespace jddr::openj9::code
