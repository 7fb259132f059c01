#pragma once

#include "types/pointers.h"

namespace jddr {

/// The address of a field: a static one's own, or its place in the structure at `base`.
/// Throws CorruptData if `base` is null.
Address fieldAddress(const Context& context, Address base, const MemberNames& names);

/// An integer or pointer field at the width that the dump gives, with a bit field's bits moved
/// down. `declaredBytes` serves where the dump names a type that it does not describe.
uint64_t readField(const Context& context, Address base, const StructureField& field,
                   const FieldType& type, unsigned declaredBytes);

inline uint64_t readField(const Context& context, Address base, const MemberNames& names,
                          unsigned declaredBytes) {
  const Binding& binding = context.require(names);
  return readField(context, base, *binding.field, binding.type, declaredBytes);
}

/// Every field of the structure with its raw value, one to a line, between braces.
std::string formatFields(const Context& context, const Structure& structure, Address base);

/// The base of each generated class, which supplies `structureNames()`.
template <class Self, class Base = RawPointer>
class StructurePointer : public PointerOperations<Self, Base> {
 public:
  using PointerOperations<Self, Base>::PointerOperations;

  /// Whether the dumped VM has this structure.
  static bool exists(const Context& context) {
    return context.bind(Self::structureNames()).found();
  }
  static uint64_t elementSize(const Context& context) { return structureIn(context).bytes; }
  static std::string_view typeName(const Context& context) { return structureIn(context).name; }

  uint64_t structureSize() const { return elementSize(this->context()); }
  Self at(Scalar index) const { return this->add(index); }
  std::string formatContents() const {
    return formatFields(this->context(), structureIn(this->context()), this->address());
  }

 private:
  static const Structure& structureIn(const Context& context) {
    return *context.require(Self::structureNames()).structure;
  }
};

}  // namespace jddr
