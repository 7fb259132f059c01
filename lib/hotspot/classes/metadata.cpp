#include "hotspot/classes/metadata.h"

#include "jvm/java_type.h"

namespace jddr::hotspot {

std::string_view textOf(const SymbolPointer& symbol) {
  const Bytes body = symbol.memory().bytes(symbol._body().address(), symbol._length().value());
  const std::string_view text(reinterpret_cast<const char*>(body.data()), body.size());
  // Modified UTF-8 has no zero byte, but what lies after a symbol soon has one.
  if (text.find('\0') != std::string_view::npos)
    throw CorruptData(symbol.address(), "a name runs on past its end");
  return text;
}

std::string_view symbolAt(const ConstantPoolPointer& pool, uint32_t index) {
  if (index == 0 || Scalar(int64_t{index}) >= pool._length())
    throw CorruptData(pool.address(), "the constant pool has no entry {}", index);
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
  const uint16_t index = (inClass ? *inClass : pool._source_file_name_index()).value();
  return index == 0 ? std::string() : utf8FromModified(symbolAt(pool, index));
}

std::string nameOf(const MethodPointer& method) {
  const ConstMethodPointer body = method._constMethod();
  return utf8FromModified(symbolAt(body._constants(), body._name_index().value()));
}

std::string descriptorOf(const MethodPointer& method) {
  const ConstMethodPointer body = method._constMethod();
  const std::string_view descriptor = symbolAt(body._constants(), body._signature_index().value());
  if (!descriptor.starts_with('(')) throw CorruptData(method.address(), "this is not a method");
  return utf8FromModified(descriptor);
}

InstanceKlassPointer holderOf(const MethodPointer& method) {
  return method._constMethod()._constants()._pool_holder();
}

std::vector<Address> elementsOf(const WordArrayPointer& array) {
  if (array.isNull()) return {};
  const Target& target = array.context().target();
  const UDATA length(target, array._length());
  const Bytes bytes = array.memory().bytes(array._data().address(), length.slotsToBytes().value());
  std::vector<Address> elements;
  for (size_t at = 0; at < bytes.size(); at += target.pointerSize)
    elements.push_back(loadUnsigned(&bytes[at], target.pointerSize, target.byteOrder));
  return elements;
}

Address resolvedReferencesSlot(const InstanceKlassPointer& klass) {
  const ConstantPoolPointer pool = klass._constants();
  const ConstantPoolCachePointer cache = pool._cache();
  const auto inPool = pool._resolved_references();
  Address slot = 0;
  if (inPool)
    slot = inPool->address();
  else if (!cache.isNull())
    slot = oopSlot(cache, ConstantPoolCachePointer::_resolved_referencesNames());
  const auto linked = InstanceKlassPointer::linked(klass.context());
  if (!linked || klass._init_state() < *linked) return slot;
  // Linking makes the cache, and with the references a map of them.
  if (cache.isNull() || cache._constant_pool().value_or(pool) != pool)
    throw CorruptData(pool.address(), "its cache is lost");
  const auto map = inPool ? pool._reference_map() : cache._reference_map();
  if (slot == 0 && map && !map->isNull())
    throw CorruptData(pool.address(), "the objects that it has resolved are lost");
  return slot;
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
