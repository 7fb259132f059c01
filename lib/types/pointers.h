#pragma once

#include <array>
#include <bit>

#include "types/pointer.h"

namespace jddr {

/// A pointer to elements that are read whole. `Element` gives their size, name and value.
template <class Element>
class ElementPointer : public PointerOperations<ElementPointer<Element>> {
 public:
  using PointerOperations<ElementPointer>::PointerOperations;

  static uint64_t elementSize(const Context& context) { return Element::size(context); }
  static std::string_view typeName(const Context& context) { return Element::name(context); }

  auto at(Scalar index) const {
    const Context& context = this->context();
    const Address address = this->add(index).address();
    return Element::decode(context, address,
                           context.memory().readUnsigned(address, Element::size(context)));
  }
  std::string formatContents() const { return " = " + this->hexAt(0); }
};

namespace elements {

template <size_t Size>
struct Name {
  constexpr Name(const char (&literal)[Size]) { std::copy_n(literal, Size, text.begin()); }
  std::array<char, Size> text{};
};

template <class Value, Name Spelling>
struct Integer {
  static unsigned size(const Context& context) { return Value::sizeOn(context.target()); }
  static std::string_view name(const Context& /*context*/) { return Spelling.text.data(); }
  static Value decode(const Context& context, Address /*address*/, uint64_t bits) {
    return Value::wrap(context.target(), bits);
  }
};

struct Bool : Integer<U8, "bool"> {
  static bool decode(const Context& /*context*/, Address /*address*/, uint64_t bits) {
    return bits != 0;
  }
};

template <class Value, class Bits>
struct Floating {
  static unsigned size(const Context& /*context*/) { return sizeof(Value); }
  static std::string_view name(const Context& /*context*/) {
    return sizeof(Value) == sizeof(float) ? "float" : "double";
  }
  static Value decode(const Context& /*context*/, Address /*address*/, uint64_t bits) {
    return std::bit_cast<Value>(static_cast<Bits>(bits));
  }
};

template <class Pointee>
struct Absolute {
  static unsigned size(const Context& context) { return context.wordSize(); }
  static std::string_view name(const Context& /*context*/) { return "j9x"; }
  static Pointee decode(const Context& context, Address /*address*/, uint64_t bits) {
    return Pointee(context, bits);
  }
};

/// A distance from the element's own address; 0 is null.
template <class Pointee, class Distance>
struct SelfRelative {
  static unsigned size(const Context& context) { return Distance::sizeOn(context.target()); }
  static std::string_view name(const Context& /*context*/) {
    return std::is_same_v<Distance, I32> ? "j9srp" : "j9wsrp";
  }
  static Pointee decode(const Context& context, Address address, uint64_t bits) {
    return Pointee(context,
                   bits == 0 ? 0 : address + Distance::wrap(context.target(), bits).bits());
  }
};

template <SlotEncoding Context::*Encoding>
struct Slot {
  static unsigned size(const Context& context) { return (context.*Encoding).bytes; }
  static std::string_view name(const Context& context) {
    return size(context) == 4 ? "u32" : "u64";
  }
  static VoidPointer decode(const Context& context, Address /*address*/, uint64_t bits) {
    return {context, (context.*Encoding).decode(bits)};
  }
};

/// As wide as a reference, but never shifted.
struct LockWord : Slot<&Context::objectReferences> {
  static VoidPointer decode(const Context& context, Address /*address*/, uint64_t bits) {
    return {context, bits};
  }
};

}  // namespace elements

using U8Pointer = ElementPointer<elements::Integer<U8, "u8">>;
using U16Pointer = ElementPointer<elements::Integer<U16, "u16">>;
using U32Pointer = ElementPointer<elements::Integer<U32, "u32">>;
using U64Pointer = ElementPointer<elements::Integer<U64, "u64">>;
using I8Pointer = ElementPointer<elements::Integer<I8, "i8">>;
using I16Pointer = ElementPointer<elements::Integer<I16, "i16">>;
using I32Pointer = ElementPointer<elements::Integer<I32, "i32">>;
using I64Pointer = ElementPointer<elements::Integer<I64, "i64">>;
using UDATAPointer = ElementPointer<elements::Integer<UDATA, "udata">>;
using IDATAPointer = ElementPointer<elements::Integer<IDATA, "idata">>;
using BoolPointer = ElementPointer<elements::Bool>;
using FloatPointer = ElementPointer<elements::Floating<float, uint32_t>>;
using DoublePointer = ElementPointer<elements::Floating<double, uint64_t>>;
/// A C enum is an int. A field of another width is read by its generated accessor.
using EnumPointer = I32Pointer;

template <class Pointee>
using PointerTo = ElementPointer<elements::Absolute<Pointee>>;
template <class Pointee>
using SelfRelativeTo = ElementPointer<elements::SelfRelative<Pointee, I32>>;
template <class Pointee>
using WideSelfRelativeTo = ElementPointer<elements::SelfRelative<Pointee, IDATA>>;

using PointerPointer = PointerTo<VoidPointer>;
using SelfRelativePointer = SelfRelativeTo<VoidPointer>;
using WideSelfRelativePointer = WideSelfRelativeTo<VoidPointer>;
using ObjectReferencePointer = ElementPointer<elements::Slot<&Context::objectReferences>>;
using ObjectClassReferencePointer = ElementPointer<elements::Slot<&Context::classReferences>>;
using ObjectMonitorReferencePointer = ElementPointer<elements::LockWord>;

}  // namespace jddr
