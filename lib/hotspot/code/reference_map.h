#pragma once

#include <bit>
#include <functional>
#include <string_view>
#include <vector>

#include "hotspot/code/method.h"

namespace jddr::hotspot::execution {

/// Which slots of an interpreter frame hold references, before one instruction runs.
struct ReferenceMap {
  std::vector<bool> locals;
  std::vector<bool> stack;     ///< Bottom first.
  unsigned argumentSlots = 0;  ///< If it is an invocation: how much of `stack` the callee takes.

  bool operator==(const ReferenceMap&) const = default;
};

/// What the analysis needs to know of a method.
struct MethodCode {
  std::vector<uint8_t> bytecodes;
  std::vector<ExceptionHandler> handlers;
  std::string_view descriptor;
  bool isStatic = false;
  unsigned maxLocals = 0;
  /// The descriptor of the field, method, call site or constant that the instruction names.
  std::function<std::string_view(uint8_t opcode, const uint8_t* operands)> operandDescriptor;
};

/// The interpreter keeps no maps. Like the collector, this follows every path through the
/// bytecodes: a slot holds a reference if it does on all that reach `bci`. Throws CorruptData.
ReferenceMap analyzeReferences(const MethodCode& code, unsigned bci);
ReferenceMap analyzeReferences(const Method& method, unsigned bci, std::endian byteOrder);

}  // namespace jddr::hotspot::execution
