#pragma once

#include <memory>
#include <string>

#include "base/address.h"

namespace jddr {

/// A regular file, mapped read-only.
class MappedFile {
 public:
  /// Throws Unanswerable, with the system's reason, if the file cannot be mapped.
  explicit MappedFile(const std::string& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  Bytes bytes() const { return bytes_; }

 private:
  Bytes bytes_;
};

/// The part of [offset, offset + size) that lies inside `bytes`.
inline Bytes clampedSlice(Bytes bytes, uint64_t offset, uint64_t size = UINT64_MAX) {
  if (offset >= bytes.size()) return {};
  return bytes.subspan(offset, std::min<uint64_t>(size, bytes.size() - offset));
}

/// The whole records in `bytes`. `Record` is one of LLVM's, which fix their byte order.
template <class Record>
std::span<const Record> recordsIn(Bytes bytes) {
  static_assert(alignof(Record) == 1);
  return {reinterpret_cast<const Record*>(bytes.data()), bytes.size() / sizeof(Record)};
}

/// Null unless the whole record is there.
template <class Record>
const Record* recordAt(Bytes bytes, uint64_t offset) {
  const std::span<const Record> records = recordsIn<Record>(clampedSlice(bytes, offset));
  return records.empty() ? nullptr : records.data();
}

inline std::string_view bytesAsText(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// The text up to the first NUL, or all of it.
inline std::string_view textBeforeNul(Bytes bytes) {
  const std::string_view text = bytesAsText(bytes);
  return text.substr(0, text.find('\0'));
}

}  // namespace jddr
