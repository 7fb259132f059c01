#pragma once

#include <string>
#include <vector>

#include "openj9/code/constant_pool.h"

// The interpreter keeps no types in a frame. Like the collector, we work them out from the
// bytecodes.

namespace jddr::openj9::code {

/// For each slot, whether it holds a reference.
using SlotMap = std::vector<bool>;

/// One letter for each argument of a method descriptor: A for a reference, else as it is spelt.
std::string argumentTypes(std::string_view descriptor);
/// The slots of a call's arguments, the receiver first.
SlotMap mapArguments(std::string_view descriptor, bool hasReceiver);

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
