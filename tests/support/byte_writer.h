#pragma once

#include <string>
#include <string_view>

#include "base/address.h"
#include "base/target.h"

namespace jddr::test {

/// Appends numbers in a target's width and byte order. The file writers use it, and none of the
/// readers' structures, so that one wrong layout cannot satisfy both.
class ByteWriter {
 public:
  explicit ByteWriter(Target target = {}) : target_(target) {}

  ByteWriter& number(uint64_t value, unsigned size) {
    const bool little = target_.byteOrder == std::endian::little;
    for (unsigned i = 0; i < size; ++i)
      data += static_cast<char>(value >> (8 * (little ? i : size - 1 - i)));
    return *this;
  }
  ByteWriter& u16(uint64_t value) { return number(value, 2); }
  ByteWriter& u32(uint64_t value) { return number(value, 4); }
  ByteWriter& u64(uint64_t value) { return number(value, 8); }
  ByteWriter& word(uint64_t value) { return number(value, target_.pointerSize); }
  ByteWriter& text(std::string_view bytes) {
    data += bytes;
    return *this;
  }
  ByteWriter& cString(std::string_view bytes) { return text(bytes).number(0, 1); }
  ByteWriter& padTo(size_t size) {
    data.resize(size);
    return *this;
  }
  ByteWriter& zeros(size_t count) { return padTo(data.size() + count); }
  ByteWriter& align(size_t alignment) { return padTo(alignUp(data.size(), alignment)); }

  std::string data;

 private:
  Target target_;
};

inline Bytes bytesOf(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

}  // namespace jddr::test
