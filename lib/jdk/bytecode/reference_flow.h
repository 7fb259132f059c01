#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "jdk/bytecode/instruction.h"

namespace jddr::bytecode {

/// For each slot, whether it holds a reference.
using SlotMap = std::vector<bool>;

/// One letter for each argument of a method descriptor: A for a reference, else as it is spelt.
std::string argumentTypes(std::string_view descriptor);
/// The slots of a call's arguments, the receiver first.
SlotMap mapArguments(std::string_view descriptor, bool hasReceiver);
/// Appends a value's slots. `type` is a descriptor's first letter, or A.
void pushType(SlotMap& slots, char type);

struct ExceptionHandler {
  unsigned start = 0;
  unsigned end = 0;
  unsigned target = 0;
};

/// Which slots of an interpreter frame hold references, before one instruction runs.
struct ReferenceMap {
  SlotMap locals;
  SlotMap stack;               ///< Bottom first.
  unsigned argumentSlots = 0;  ///< If it is an invocation: how much of `stack` the callee takes.

  bool operator==(const ReferenceMap&) const = default;
};

struct FlowInput {
  Code code;
  std::vector<ExceptionHandler> handlers;
  /// At the method's entry. Without them only the operand stack is followed.
  std::optional<SlotMap> locals;
  /// Of the field, method, call site or constant that an instruction names. Without it only the
  /// locals are followed.
  std::function<std::string_view(const Instruction&)> descriptorOf;
  /// Whether a handler also starts with what the last store of its range left.
  bool handlersFollowStores = false;
};

/// An interpreter keeps no maps. Like a collector, this follows every path through the bytecodes:
/// a slot holds a reference if it does on all that reach `bci`. Nothing if none does. Throws
/// CorruptData.
std::optional<ReferenceMap> followReferences(const FlowInput& method, unsigned bci);

}  // namespace jddr::bytecode
