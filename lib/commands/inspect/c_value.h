#pragma once

#include "types/context.h"

namespace jddr {

/// A J9Method keeps flags in the low bits of its pointer to the constant pool.
constexpr uint64_t kConstantPoolTagMask = 0xF;

/// A field or an element of a VM structure, read as its type says.
struct CValue {
  FieldType type;
  Address location = 0;
  uint64_t stored = 0;  ///< Its own bits, sign-extended. 0 where it is not read whole.
  /// A number; what any kind of pointer points to; or the location of a structure or an array.
  uint64_t value = 0;

  bool isAddress() const;
};

/// The field of the structure at `base`. Throws CorruptData if the dump lacks its bytes.
CValue readCValue(const Context& context, Address base, const StructureField& field);

}  // namespace jddr
