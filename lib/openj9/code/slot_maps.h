#pragma once

#include "jdk/bytecode/descriptors.h"
#include "openj9/code/constant_pool.h"

// The interpreter keeps no types in a frame. Like the collector, we work them out from the
// bytecodes.

namespace jddr::openj9::code {

using bytecode::argumentTypes;
using bytecode::mapArguments;
using bytecode::SlotMap;

/// Which locals the collector takes for references. It neither follows nor updates the others, so
/// they may point to where an object once was.
enum class LocalsKept {
  stillRead,  ///< Those that some path reads as a reference before it overwrites them.
  assigned,   ///< For a debugger: those to which every path has last assigned a reference.
};

LocalsKept localsKeptBy(const J9JavaVMPointer& vm);
SlotMap mapLocals(const RomMethod& method, uint32_t bci, LocalsKept kept);

/// The operand stack before the instruction at `bci`, from the bottom.
SlotMap mapOperands(const RomMethod& method, const ConstantPool& constants, uint32_t bci);

}  // namespace jddr::openj9::code
