#pragma once

#include <string>
#include <vector>

namespace jddr::bytecode {

/// For each slot, whether it holds a reference.
using SlotMap = std::vector<bool>;

/// One letter for each argument of a method descriptor: A for a reference, else as it is spelt.
std::string argumentTypes(std::string_view descriptor);
/// The slots of a call's arguments, the receiver first.
SlotMap mapArguments(std::string_view descriptor, bool hasReceiver);
/// Appends a value's slots. `type` is a descriptor's first letter, or A.
void pushType(SlotMap& slots, char type);

}  // namespace jddr::bytecode
