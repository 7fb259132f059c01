#pragma once

#include <string>

#include "openj9/code/rom_method.h"

namespace jddr::openj9::code {

enum class ConstantKind {
  unused,
  classReference,
  string,
  integer,
  singleFloat,
  longInteger,
  doubleFloat,
  field,
  method,
  methodType,
  methodHandle,
  dynamic,
};

/// A ROM class's constant pool. A bad index throws CorruptData.
class ConstantPool {
 public:
  explicit ConstantPool(const openj9::J9ROMClassPointer& romClass);

  uint32_t size() const { return size_; }
  ConstantKind kindAt(uint32_t index) const;
  /// The type of a field or method, or of the value that a constant gives.
  std::string_view descriptorAt(uint32_t index) const;
  /// "java/lang/String.length()I", "(int) 7".
  std::string describe(uint32_t index) const;

  /// The same for what an instruction names, which may be in a side table.
  std::string_view descriptorOf(const Instruction& instruction) const;
  std::string describe(const Instruction& instruction) const;
  static bool isNamedBy(const Instruction& instruction);

  uint32_t indexOfStaticSplit(uint32_t split) const;
  uint32_t indexOfSpecialSplit(uint32_t split) const;

 private:
  J9ROMConstantPoolItemPointer item(uint32_t index) const;
  uint32_t indexOf(const Instruction& instruction) const;
  J9ROMNameAndSignaturePointer callSite(uint32_t index) const;
  std::string_view textAt(uint32_t index) const;
  std::string describeMember(uint32_t index) const;

  J9ROMClassPointer romClass_;
  uint32_t size_;
  std::vector<ConstantKind> kindsByType_;
};

}  // namespace jddr::openj9::code
