#pragma once

#include <span>
#include <string>
#include <string_view>

namespace jddr {

/// A file that appears whole or not at all: it is written under another name and renamed by
/// commit(). A pipe or a device is written in place. Only the owner may read a new file, as it
/// tells what is in a dump.
class OutputFile {
 public:
  /// Throws UsageError if `path` is one of `dumpPaths` under any name, or cannot be created.
  OutputFile(std::string path, std::span<const std::string> dumpPaths);
  OutputFile(std::string path, const std::string& dumpPath)
      : OutputFile(std::move(path), std::span(&dumpPath, 1)) {}
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  /// Removes what was written, unless it was committed.
  ~OutputFile();

  /// Unbuffered. This and commit() throw Unanswerable if the disk refuses.
  void write(std::string_view bytes);
  /// Leaves a hole, which reads as zeros once something is written after it. Not for a pipe.
  void skip(uint64_t bytes);
  void commit();

  uint64_t size() const { return size_; }

 private:
  std::string path_;
  std::string temporary_;    ///< Empty if the file is written in place, or is committed.
  std::string destination_;  ///< With links resolved, so that a link stays one.
  int descriptor_ = -1;
  uint64_t size_ = 0;
};

}  // namespace jddr
