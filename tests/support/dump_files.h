#pragma once

#include <filesystem>
#include <string>

#include "dump/dump.h"

namespace jddr::test {

/// Reads the bytes of a dump file, and keeps them alive.
Dump dumpOf(std::string file);

/// A new folder that is removed with all that is in it.
class TestFolder {
 public:
  TestFolder();
  TestFolder(const TestFolder&) = delete;
  TestFolder& operator=(const TestFolder&) = delete;
  ~TestFolder();

  std::string path() const { return path_; }
  /// Makes the folders on the way, and returns the file's whole path.
  std::string write(const std::string& name, std::string_view content) const;

 private:
  std::filesystem::path path_;
};

}  // namespace jddr::test
