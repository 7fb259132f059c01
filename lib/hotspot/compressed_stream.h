#pragma once

#include "types/context.h"

namespace jddr::hotspot {

/// Reads the UNSIGNED5 numbers of field tables, scopes, oop maps and line numbers
/// (utilities/unsigned5.hpp). Reading past the dump's bytes throws CorruptData.
class CompressedStream {
 public:
  CompressedStream(const Context& context, Address start, uint64_t maxBytes = UINT64_MAX);

  Address position() const { return start_ + used_; }

  uint8_t readByte();
  uint32_t readUnsigned();
  int32_t readSigned();

 private:
  const AddressSpace* memory_;
  Address start_;
  Bytes bytes_;
  size_t used_ = 0;
  uint32_t excludedBytes_;
};

}  // namespace jddr::hotspot
