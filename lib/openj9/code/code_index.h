#pragma once

#include "openj9/code/compiled_method.h"
#include "openj9/code/method.h"

namespace jddr::openj9::code {

/// A place in a method's bytecodes.
struct BytecodePosition {
  const Method* method = nullptr;
  uint32_t bci = 0;
};

/// Finds the VM's methods and compiled code by address, and keeps what it has read. Thread-safe.
class CodeIndex {
 public:
  explicit CodeIndex(const J9JavaVMPointer& vm);

  /// Throws CorruptData if no J9Method is there.
  const Method& method(Address address) const;
  /// The body that holds `pc`, or null.
  const CompiledMethod* compiledAt(Address pc) const;
  /// Whether compiled code that returns to `pc` was called by the interpreter.
  bool returnsToInterpreter(Address pc) const;
  /// Every body in the code cache, by address.
  std::vector<J9JITExceptionTablePointer> compiledBodies(Diagnostics& diagnostics) const;

  // These two look at every class.
  std::optional<BytecodePosition> bytecodeAt(Address pc, Diagnostics& diagnostics) const;
  std::optional<CodeLocation> locate(Address address) const;

 private:
  J9JITExceptionTablePointer findMetadata(Address pc) const;
  std::optional<CodeLocation> locateInClasses(Address address) const;

  J9JavaVMPointer vm_;
  J9JITConfigPointer jit_;
  Memo<Address, Method> methods_;
  Memo<Address, CompiledMethod> bodies_;
  Memo<Address, const CompiledMethod*> bodiesByPc_;
};

}  // namespace jddr::openj9::code
