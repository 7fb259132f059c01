#pragma once

#include <functional>
#include <string>

#include "base/address.h"

namespace jddr {

/// A sparse file in the temporary folder that has no name there, so no exit leaves it behind.
/// Failures throw Unanswerable.
class ScratchFile {
 public:
  ScratchFile();
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile();

  /// Pages of zeros become holes.
  void write(uint64_t offset, Bytes bytes);
  /// Calls `visit(offset, bytes)` for what lies between those holes.
  static void forEachRunOfData(uint64_t offset, Bytes bytes,
                               const std::function<void(uint64_t, Bytes)>& visit);
  /// For bytes that are known to have no such page.
  void writeAll(uint64_t offset, Bytes bytes);
  void resize(uint64_t bytes);
  /// Opens the file for as long as this object lives.
  std::string path() const;

 private:
  [[noreturn]] void fail() const;

  std::string folder_;
  int descriptor_ = -1;
};

}  // namespace jddr
