#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "base/target.h"
#include "jvm/hprof_format.h"

namespace jddr::hprof {

/// The serial number of the empty trace, at which every object and class was "allocated".
constexpr uint32_t kEmptyTrace = 1;

/// Bytes of an HPROF file, which is big-endian.
class Buffer {
 public:
  explicit Buffer(unsigned idBytes) : idBytes_(idBytes) {}

  unsigned idBytes() const { return idBytes_; }
  size_t size() const { return size_; }
  std::string_view view() const { return {bytes_.data(), size_}; }

  void clear() { size_ = 0; }

  /// Stores the low `bytes` (1 to 8) of `value` and returns their end. It may overwrite 8.
  [[gnu::always_inline]] static char* store(char* place, uint64_t value, unsigned bytes) {
    uint64_t bigEndian = value << (64 - 8 * bytes);
    if constexpr (std::endian::native == std::endian::little) bigEndian = byteSwap(bigEndian);
    std::memcpy(place, &bigEndian, sizeof bigEndian);
    return place + bytes;
  }
  /// Appends `count` bytes, for the caller to store().
  [[gnu::always_inline]] char* extend(size_t count) {
    if (size_ + count + sizeof(uint64_t) > bytes_.size()) [[unlikely]]
      bytes_.resize(2 * (size_ + count + sizeof(uint64_t)));
    size_ += count;
    return bytes_.data() + size_ - count;
  }
  /// Sets an id that was appended earlier.
  void setId(size_t offset, uint64_t value) {
    if (idBytes_ == sizeof value) {
      store(&bytes_[offset], value, sizeof value);
    } else {
      std::array<char, sizeof value> stored;
      std::copy(stored.data(), store(stored.data(), value, idBytes_), &bytes_[offset]);
    }
  }

  [[gnu::always_inline]] void put(uint64_t value, unsigned bytes) {
    store(extend(bytes), value, bytes);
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
  unsigned idBytes_;
  std::string bytes_;  ///< Only the first `size_` count.
  size_t size_ = 0;
};

}  // namespace jddr::hprof
