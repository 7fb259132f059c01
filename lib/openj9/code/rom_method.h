#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "jdk/bytecode/instruction.h"
#include "memory/address_space.h"
#include "openj9/vm.h"
#include "structures/openj9/code.h"

namespace jddr::openj9::code {

struct ExceptionHandler {
  uint32_t start = 0;
  uint32_t end = 0;
  uint32_t handler = 0;
  uint32_t classIndex = 0;  ///< In the constant pool; 0 catches everything.
};

/// A J9ROMMethod, with the bytecodes and the optional parts that follow it
/// (runtime/util/mthutil.c).
class RomMethod {
 public:
  explicit RomMethod(const J9ROMMethodPointer& pointer);

  const J9ROMMethodPointer& pointer() const { return pointer_; }
  const Context& context() const { return pointer_.context(); }
  std::string_view name() const { return textOf(pointer_.nameAndSignature().name()); }
  std::string_view descriptor() const { return textOf(pointer_.nameAndSignature().signature()); }
  uint32_t modifiers() const { return modifiers_; }
  AddressRange bytecodes() const { return bytecodes_; }
  /// The class file's bytecode with some rewritten, in the target's byte order.
  bytecode::Code code() const;

  bool isStatic() const { return has(MethodFlags::J9AccStatic(context())); }
  bool isNative() const { return has(MethodFlags::J9AccNative(context())); }
  bool isSynchronized() const { return has(MethodFlags::J9AccSynchronized(context())); }
  /// With the receiver.
  unsigned argumentSlots() const { return pointer_.argCount().value(); }
  /// With the arguments.
  unsigned localSlots() const { return argumentSlots() + pointer_.tempCount().value(); }
  /// Whether an interpreter frame has one more slot, for the locked object or a new receiver.
  bool hasHiddenLocal() const;

  std::vector<ExceptionHandler> handlers() const;
  std::vector<std::string_view> thrownClasses() const;
  /// Null if the class has no debug information.
  J9MethodDebugInfoPointer debugInfo() const;
  RomMethod next() const;

 private:
  bool has(uint64_t flag) const { return (modifiers_ & flag) != 0; }
  U32Pointer afterBytecodes() const;
  J9ExceptionInfoPointer exceptionInfo() const;
  SelfRelativeTo<J9UTF8Pointer> thrownNames() const;
  U32Pointer afterAnnotations() const;

  J9ROMMethodPointer pointer_;
  uint32_t modifiers_;
  AddressRange bytecodes_;
};

/// In the order of the class's J9Methods.
std::vector<RomMethod> romMethodsOf(const openj9::J9ROMClassPointer& romClass);

struct LineEntry {
  uint32_t bci = 0;
  int line = 0;

  bool operator==(const LineEntry&) const = default;
};

struct LocalVariable {
  uint32_t slot = 0;
  uint32_t start = 0;  ///< The first bci at which it has a value.
  uint32_t length = 0;
  std::string_view name;
  std::string_view descriptor;
};

/// The method's LineNumberTable, sorted by bci. Empty if it has none.
std::vector<LineEntry> readLineTable(const RomMethod& method);
std::optional<int> lineAt(const std::vector<LineEntry>& table, int bci);

/// The method's LocalVariableTable. Empty if it has none.
std::vector<LocalVariable> readLocalVariables(const RomMethod& method);

using bytecode::Instruction;
using bytecode::Opcode;
using bytecode::Operand;

/// These three know only the opcodes of 0.12 and later. RomMethod::code() knows its own VM's.
bytecode::Code codeAt(const AddressSpace& memory, AddressRange bytecodes);
const Opcode& opcodeOf(uint8_t value);

/// Throws CorruptData unless an instruction lies at `bci`, with all its targets in `bytecodes`.
Instruction decodeInstruction(const AddressSpace& memory, AddressRange bytecodes, uint32_t bci);

}  // namespace jddr::openj9::code
