#pragma once

#include <string>
#include <vector>

#include "jdk/bytecode/reference_flow.h"
#include "jvm/jvm.h"
#include "openj9/code/constant_pool.h"
#include "openj9/code/memo.h"
#include "openj9/code/rom_method.h"

namespace jddr::openj9::code {

// The interpreter keeps no types in a frame. Like the collector, we work them out from the
// bytecodes.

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

/// A J9Method. Thread-safe. Damage throws CorruptData.
class Method {
 public:
  explicit Method(const J9MethodPointer& pointer, LocalsKept localsKept = LocalsKept::stillRead);

  const J9MethodPointer& pointer() const { return pointer_; }
  const J9ClassPointer& owner() const { return owner_; }
  /// The method as its class file has it.
  const RomMethod& rom() const { return rom_; }
  /// Those that run: a copy of rom()'s while a debugger has a breakpoint in them.
  AddressRange bytecodes() const { return bytecodes_; }

  const std::string& className() const { return className_; }  ///< As in Java source.
  const std::string& name() const { return name_; }
  const std::string& descriptor() const { return descriptor_; }
  const std::string& sourceFile() const { return sourceFile_; }
  /// "java.lang.Object.wait(J)V".
  std::string sourceName() const { return className_ + "." + name_ + descriptor_; }
  /// As the VM spells it: "java/lang/Object.wait(J)V".
  std::string fullName() const;
  /// Thread.getStackTrace() leaves it out.
  bool isHidden() const { return hidden_; }

  std::optional<int> lineAt(int bci) const;
  const SlotMap& localsAt(uint32_t bci) const;
  const SlotMap& operandsAt(uint32_t bci) const;
  /// For each local; empty where the class file names none.
  const std::vector<std::string>& localNamesAt(uint32_t bci) const;

 private:
  J9MethodPointer pointer_;
  J9ClassPointer owner_;
  RomMethod rom_;
  AddressRange bytecodes_;
  std::string className_;
  std::string name_;
  std::string descriptor_;
  std::string sourceFile_;
  LocalsKept localsKept_;
  bool hidden_ = false;
  Memo<int, std::optional<int>> lines_;
  Memo<uint32_t, SlotMap> locals_;
  Memo<uint32_t, SlotMap> operands_;
  Memo<uint32_t, std::vector<std::string>> localNames_;
};

J9ClassPointer ownerOf(const J9MethodPointer& method);
/// Those that the class declares.
std::vector<J9MethodPointer> methodsOf(const J9ClassPointer& owner);
/// With the bytecodes and all else that belongs to it.
AddressRange extentOf(const openj9::J9ROMClassPointer& romClass);
/// "java/lang/Object.wait(J)V".
std::string fullNameOf(const openj9::J9ROMClassPointer& owner, const RomMethod& method);

struct VirtualMethod {
  Address method = 0;
  Address compiledTarget = 0;  ///< Where compiled code jumps to call it; 0 without a JIT.
};

/// Empty for an interface.
std::vector<VirtualMethod> readVirtualTable(const Jvm& jvm, const Class& klass);

}  // namespace jddr::openj9::code
