#pragma once

#include <string>
#include <string_view>

#include "base/target.h"
#include "jvm/java_type.h"

namespace jddr::hprof {

enum class Record : uint8_t {
  string = 0x01,
  loadClass = 0x02,
  frame = 0x04,
  trace = 0x05,
  heapSegment = 0x1C,
  heapEnd = 0x2C,
};

/// What a heap segment holds.
enum class Entry : uint8_t {
  jniGlobalRoot = 0x01,
  jniLocalRoot = 0x02,
  frameRoot = 0x03,
  classRoot = 0x05,
  threadBlockRoot = 0x06,
  monitorRoot = 0x07,
  threadRoot = 0x08,
  classDump = 0x20,
  instance = 0x21,
  objectArray = 0x22,
  primitiveArray = 0x23,
  otherRoot = 0xFF,
};

/// The serial number of the empty trace, at which every object and class was "allocated".
constexpr uint32_t kEmptyTrace = 1;

constexpr uint8_t typeCodeOf(JavaType type) {
  constexpr std::string_view kFromCodeFour = "ZCFDBSIJ";
  if (type == JavaType::reference) return 2;
  return static_cast<uint8_t>(4 + kFromCodeFour.find(static_cast<char>(type)));
}

/// Bytes of an HPROF file, which is big-endian.
class Buffer {
 public:
  explicit Buffer(unsigned idBytes) : idBytes_(idBytes) {}

  unsigned idBytes() const { return idBytes_; }
  size_t size() const { return size_; }
  std::string_view view() const { return {bytes_.data(), size_}; }

  /// The low `bytes` (1 to 8) of `value`.
  [[gnu::always_inline]] void put(uint64_t value, unsigned bytes) {
    uint64_t bigEndian = value << (64 - 8 * bytes);
    if constexpr (std::endian::native == std::endian::little) bigEndian = byteSwap(bigEndian);
    std::memcpy(extend(sizeof bigEndian), &bigEndian, sizeof bigEndian);
    size_ -= sizeof bigEndian - bytes;
  }
  void u1(uint64_t value) { put(value, 1); }
  void u2(uint64_t value) { put(value, 2); }
  void u4(uint64_t value) { put(value, 4); }
  void id(uint64_t value) { put(value, idBytes_); }
  void value(JavaType type, uint64_t bits) { put(bits, bytesOf(type, idBytes_)); }
  void append(std::string_view bytes) { bytes.copy(extend(bytes.size()), bytes.size()); }
  void zeros(size_t count) { std::memset(extend(count), 0, count); }
  void entry(Entry tag, uint64_t object) {
    u1(static_cast<uint8_t>(tag));
    id(object);
  }

  /// A record's header, for a body of `bodyBytes`.
  void header(Record tag, uint64_t bodyBytes) {
    u1(static_cast<uint8_t>(tag));
    u4(0);  // Microseconds since the file's time.
    u4(bodyBytes);
  }
  /// A record whose body `write()` appends.
  template <class Write>
  void record(Record tag, const Write& write) {
    header(tag, 0);
    const size_t start = size_;
    write();
    const auto length = static_cast<uint32_t>(size_ - start);
    for (unsigned i = 0; i < 4; ++i) bytes_[start - 1 - i] = static_cast<char>(length >> 8 * i);
  }

 private:
  char* extend(size_t count) {
    if (size_ + count > bytes_.size()) [[unlikely]]
      bytes_.resize(2 * (size_ + count));
    size_ += count;
    return bytes_.data() + size_ - count;
  }

  unsigned idBytes_;
  std::string bytes_;  ///< Only the first `size_` count.
  size_t size_ = 0;
};

}  // namespace jddr::hprof
