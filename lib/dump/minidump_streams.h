#pragma once

#include <llvm/BinaryFormat/Minidump.h>

#include <string>

#include "dump/dump.h"
#include "dump/mapped_file.h"

namespace jddr {

/// A minidump's directory. libObject's MinidumpFile refuses a file that is cut short or repeats a
/// stream, so this walks it with libObject's structures and keeps what is there.
class MinidumpStreams {
 public:
  using Type = llvm::minidump::StreamType;

  /// Throws Unanswerable if the directory is lost.
  MinidumpStreams(Bytes file, std::string_view path);

  Bytes file() const { return file_; }
  /// The size that the directory promises.
  uint64_t promisedBytes() const { return promisedBytes_; }

  /// Every stream of a type, as far as the file has it.
  std::vector<Bytes> all(Type type) const;
  /// The first of them; empty if there is none.
  Bytes first(Type type) const;

  /// The entries of a stream that starts with a 32-bit count.
  template <class Entry>
  std::span<const Entry> list(Type type) const {
    const Bytes stream = first(type);
    const auto* count = recordAt<llvm::support::ulittle32_t>(stream, 0);
    if (count == nullptr) return {};
    const uint64_t bytes = *count * sizeof(Entry);
    const bool padded = stream.size() == 8 + bytes;  // Some writers align the entries to 8 bytes.
    return recordsIn<Entry>(clampedSlice(stream, padded ? 8 : 4, bytes));
  }

  Bytes at(const llvm::minidump::LocationDescriptor& location) const {
    return clampedSlice(file_, location.RVA, location.DataSize);
  }
  /// A counted UTF-16 string.
  std::string textAt(uint64_t offset) const;

 private:
  Bytes file_;
  std::span<const llvm::minidump::Directory> directory_;
  uint64_t promisedBytes_ = 0;
};

/// Fills in the segments and the mapped files. Returns the file size that they need.
uint64_t readMinidumpMemory(const MinidumpStreams& streams, Dump& dump);

}  // namespace jddr
