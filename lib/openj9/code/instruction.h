#pragma once

#include "jdk/bytecode/instruction.h"
#include "memory/address_space.h"

namespace jddr::openj9::code {

using bytecode::Instruction;
using bytecode::Opcode;
using bytecode::Operand;

/// OpenJ9's bytecode is the class file's with some rewritten, in the target's byte order.
bytecode::Code codeAt(const AddressSpace& memory, AddressRange bytecodes);
const Opcode& opcodeOf(uint8_t value);

/// Throws CorruptData unless an instruction lies at `bci`, with all its targets in `bytecodes`.
Instruction decodeInstruction(const AddressSpace& memory, AddressRange bytecodes, uint32_t bci);

}  // namespace jddr::openj9::code
