#include "openj9/code/rom_method.h"
#include "openj9/vm.h"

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
    {228, Operand::none, "returnFromConstructor:> genericReturn:>", Flow::leave},
    {231, Operand::padding, "invokeinterface2:>"},
    {232, Operand::constant, "invokehandle:A?>? invokehandlegeneric:A?>?"},
    {234, Operand::staticSplit, "invokestaticsplit:?>?"},
    {235, Operand::specialSplit, "invokespecialsplit:A?>?"},
    {236, Operand::none, "returnC:> returnS:> returnB:> returnZ:>", Flow::leave},
    {249, Operand::constant, "ldc2dw:>J"},
    {250, Operand::none, "asyncCheck:>"},
};

bytecode::OpcodeTable tableWithWideOpcodesAt(uint8_t first) {
  std::vector runs(std::begin(kOwnOpcodes), std::end(kOwnOpcodes));
  runs.push_back({first, Operand::wideLocal, "iloadw:>I lloadw:>J floadw:>I dloadw:>J aloadw:>A",
                  Flow::next, Access::load, 1});
  runs.push_back({static_cast<uint8_t>(first + 5), Operand::wideLocal,
                  "istorew:I> lstorew:J> fstorew:I> dstorew:J> astorew:A>", Flow::next,
                  Access::store, 1});
  return bytecode::makeOpcodeTable(runs);
}

const bytecode::OpcodeTable& opcodeTable() {
  static const bytecode::OpcodeTable table = tableWithWideOpcodesAt(217);
  return table;
}

const bytecode::OpcodeTable& opcodeTableOf(const Context& vm) {
  if (algorithmVersion(vm, "ALG_VM_BYTECODE_VERSION") != 0) return opcodeTable();
  static const bytecode::OpcodeTable until011 = tableWithWideOpcodesAt(203);
  return until011;
}

}  // namespace

bytecode::Code RomMethod::code() const {
  return {opcodeTableOf(context()), context().memory().bytes(bytecodes_.start, bytecodes_.size()),
          context().target().byteOrder, bytecodes_.start};
}

bytecode::Code codeAt(const AddressSpace& memory, AddressRange bytecodes) {
  return {opcodeTable(), memory.bytes(bytecodes.start, bytecodes.size()), memory.target().byteOrder,
          bytecodes.start};
}

const Opcode& opcodeOf(uint8_t value) { return opcodeTable()[value]; }

Instruction decodeInstruction(const AddressSpace& memory, AddressRange bytecodes, uint32_t bci) {
  return codeAt(memory, bytecodes).decode(bci);
}

}  // namespace jddr::openj9::code
