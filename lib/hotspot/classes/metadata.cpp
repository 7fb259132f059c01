#include "hotspot/classes/metadata.h"

#include <fmt/format.h>

#include "jvm/java_type.h"

namespace jddr::hotspot {

std::string_view textOf(const SymbolPointer& symbol) {
  const Bytes body = symbol.memory().bytes(symbol._body().address(), symbol._length().value());
  return {reinterpret_cast<const char*>(body.data()), body.size()};
}

std::string_view symbolAt(const ConstantPoolPointer& pool, uint32_t index) {
  if (index == 0 || int64_t{index} >= pool._length().value())
    throw CorruptData(pool.address(), fmt::format("the constant pool has no entry {}", index));
  // Until 8 the low bit may tag an unresolved name.
  return textOf(PointerTo<SymbolPointer>::cast(pool.add(1)).at(index).untag(1));
}

std::string nameOf(const KlassPointer& klass) {
  std::string name = sourceNameOfClass(textOf(klass._name()));
  // A hidden class is Name+0x... in the VM and Name/0x... in Java.
  if (const size_t suffix = name.rfind("+0x"); suffix != std::string::npos) name[suffix] = '/';
  return name;
}

std::string sourceFileOf(const InstanceKlassPointer& klass) {
  const ConstantPoolPointer pool = klass._constants();
  const auto inClass = klass._source_file_name_index();
  const uint16_t index = (inClass ? *inClass : pool._source_file_name_index().value_or(0)).value();
  return index == 0 ? std::string() : utf8FromModified(symbolAt(pool, index));
}

std::string nameOf(const MethodPointer& method) {
  const ConstMethodPointer body = method._constMethod();
  return utf8FromModified(symbolAt(body._constants(), body._name_index().value()));
}

std::string descriptorOf(const MethodPointer& method) {
  const ConstMethodPointer body = method._constMethod();
  return utf8FromModified(symbolAt(body._constants(), body._signature_index().value()));
}

InstanceKlassPointer holderOf(const MethodPointer& method) {
  return method._constMethod()._constants()._pool_holder();
}

std::vector<Address> elementsOf(const WordArrayPointer& array) {
  if (array.isNull()) return {};
  const Target& target = array.context().target();
  const uint64_t length = array._length().as<uint32_t>();
  const Bytes bytes = array.memory().bytes(array._data().address(), length * target.pointerSize);
  std::vector<Address> elements(length);
  for (uint64_t index = 0; index < length; ++index) {
    elements[index] =
        loadUnsigned(&bytes[index * target.pointerSize], target.pointerSize, target.byteOrder);
  }
  return elements;
}

Address oopSlot(const RawPointer& owner, const MemberNames& field) {
  const Context& context = owner.context();
  const Address address = fieldAddress(context, owner.address(), field);
  const bool isHandle = context.require(field).field->type == "OopHandle";
  return isHandle ? context.memory().readWord(address) : address;
}

uint64_t oopField(const RawPointer& owner, const MemberNames& field) {
  const Address slot = oopSlot(owner, field);
  return slot == 0 ? 0 : owner.memory().readWord(slot);
}

}  // namespace jddr::hotspot
