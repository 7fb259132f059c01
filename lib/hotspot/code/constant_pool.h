#pragma once

#include <string_view>

#include "types/context.h"

namespace jddr::hotspot::execution {

/// A class's constant pool, as rewritten bytecodes see it: their operands index its cache.
class ConstantPool {
 public:
  ConstantPool(const Context& context, Address address) : context_(&context), address_(address) {}

  std::string_view utf8(unsigned index) const;
  /// Whether an `ldc` of this entry pushes a reference.
  bool isReference(unsigned index) const;

  std::string_view fieldDescriptor(unsigned cacheIndex) const;
  std::string_view methodDescriptor(unsigned cacheIndex) const;
  std::string_view callSiteDescriptor(int32_t operand) const;

  /// The handle of the Object[] with its resolved strings and call sites; 0 if there is none.
  Address resolvedReferences() const;

 private:
  Address slot(unsigned index) const;
  unsigned indexInCacheEntry(unsigned cacheIndex) const;
  std::string_view memberDescriptor(unsigned index) const;

  const Context* context_;
  Address address_;
};

}  // namespace jddr::hotspot::execution
