#pragma once

#include <bit>
#include <functional>
#include <string_view>
#include <vector>

#include "hotspot/code/method.h"

namespace jddr::hotspot::execution {

using bytecode::ReferenceMap;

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

/// As bytecode::followReferences(), but throws CorruptData if no path reaches `bci`.
ReferenceMap analyzeReferences(const MethodCode& code, unsigned bci);
ReferenceMap analyzeReferences(const Method& method, unsigned bci, std::endian byteOrder);

}  // namespace jddr::hotspot::execution
