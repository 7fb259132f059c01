#include "hotspot/code/constant_pool.h"

#include "hotspot/classes/metadata.h"
#include "structures/hotspot/methods.h"

namespace jddr::hotspot::execution {

Address ConstantPool::slot(unsigned index) const {
  const ConstantPoolPointer pool(*context_, address_);
  if (index == 0 || int64_t{index} >= pool._length())
    throw CorruptData(address_, "the constant pool has no entry {}", index);
  return UDATAPointer::cast(pool.add(1)).add(index).address();
}

std::string_view ConstantPool::utf8(unsigned index) const {
  return symbolAt({*context_, address_}, index);
}

bool ConstantPool::isReference(unsigned index) const {
  // Tags of the class file format. A dynamic constant of reference type is loaded by fast_aldc.
  constexpr uint8_t kInteger = 3, kFloat = 4, kDynamic = 17;
  const U8 tag = ConstantPoolPointer(*context_, address_)._tags()._data().at(index);
  return tag != kInteger && tag != kFloat && tag != kDynamic;
}

// A member's name and type, and that pair's descriptor, are each in the high half of an int.
std::string_view ConstantPool::memberDescriptor(unsigned index) const {
  const auto highHalf = [&](unsigned at) {
    return context_->memory().read<uint32_t>(slot(at)) >> 16;
  };
  return utf8(highHalf(highHalf(index)));
}

unsigned ConstantPool::indexInCacheEntry(unsigned cacheIndex) const {
  const auto first = ConstantPoolPointer(*context_, address_)._cache().add(1);
  return ConstantPoolCacheEntryPointer::cast(first).at(cacheIndex)._indices().value() & 0xffff;
}

std::string_view ConstantPool::fieldDescriptor(unsigned cacheIndex) const {
  const auto fields = ConstantPoolPointer(*context_, address_)._cache()._resolved_field_entries();
  return memberDescriptor(fields ? fields->_data().at(cacheIndex)._cpool_index().value()
                                 : indexInCacheEntry(cacheIndex));
}

std::string_view ConstantPool::methodDescriptor(unsigned cacheIndex) const {
  const auto methods = ConstantPoolPointer(*context_, address_)._cache()._resolved_method_entries();
  return memberDescriptor(methods ? methods->_data().at(cacheIndex)._cpool_index().value()
                                  : indexInCacheEntry(cacheIndex));
}

std::string_view ConstantPool::callSiteDescriptor(int32_t operand) const {
  // Until JDK 23 the operand is the index's complement.
  const auto index = static_cast<unsigned>(operand < 0 ? ~operand : operand);
  const auto sites = ConstantPoolPointer(*context_, address_)._cache()._resolved_indy_entries();
  return memberDescriptor(sites ? sites->_data().at(index)._cpool_index().value()
                                : indexInCacheEntry(index));
}

Address ConstantPool::resolvedReferences() const {
  const ConstantPoolPointer pool(*context_, address_);
  if (const auto handle = pool._resolved_references()) return handle->address();
  if (pool._cache().isNull()) return 0;
  return context_->memory().readWord(pool._cache()._resolved_references().address());
}

}  // namespace jddr::hotspot::execution
