#pragma once

#include <bit>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "hotspot/code/constant_pool.h"
#include "hotspot/compressed_stream.h"
#include "jdk/bytecode/reference_flow.h"

namespace jddr::hotspot::execution {

using bytecode::ExceptionHandler;

struct LocalVariable {
  std::string_view name;
  std::string_view descriptor;

  bool isWide() const { return descriptor == "J" || descriptor == "D"; }
};

/// A Method with its ConstMethod. One that was redefined keeps its own constant pool and tables,
/// so a frame that still runs it gets the old names and lines.
class Method {
 public:
  /// Throws CorruptData if there is no method at `methodAddress`.
  Method(const Context& context, Address methodAddress);

  bool isStatic() const { return (accessFlags_ & 0x0008) != 0; }
  bool isSynchronized() const { return (accessFlags_ & 0x0020) != 0; }
  bool isNative() const { return (accessFlags_ & 0x0100) != 0; }
  /// Whether another thread's getStackTrace() leaves it out, as it does since JDK 21.
  bool isHidden() const;

  ConstantPool constants() const { return {*context_, pool_}; }
  std::optional<int> lineAt(unsigned bci) const;
  /// Empty unless the class was compiled with -g.
  LocalVariable local(unsigned slot, unsigned bci) const;
  std::vector<ExceptionHandler> handlers() const;
  /// As the VM rewrote them, but with a debugger's breakpoints taken out.
  std::vector<uint8_t> bytecodes() const;

  Address address = 0;
  Address holder = 0;  ///< Its InstanceKlass.
  Address cache = 0;   ///< Its ConstantPoolCache.
  std::string_view name;
  std::string_view descriptor;
  AddressRange code;
  unsigned maxLocals = 0;

 private:
  struct Table {
    Address start = 0;
    unsigned count = 0;
  };
  struct Tables {
    Table handlers;
    Table locals;
    Address start = 0;  ///< Of the lowest.
  };

  Tables tables() const;

  const Context* context_;
  Address constMethod_ = 0;
  Address pool_ = 0;
  uint32_t accessFlags_ = 0;
  uint32_t flags_ = 0;
};

/// The addresses of the methods that an InstanceKlass declares.
std::vector<Address> methodsOf(const Context& context, Address klass);

/// The source line of `bci` in a method's compressed line number table, as the VM picks it.
std::optional<int> findLine(CompressedStream table, unsigned bci);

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
