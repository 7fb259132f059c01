#include "support/dump_files.h"

#include <cstdlib>
#include <fstream>

#include "dump/read_dump.h"
#include "support/byte_writer.h"

namespace jddr::test {

Dump dumpOf(std::string file) {
  const auto kept = std::make_shared<const std::string>(std::move(file));
  Dump dump = readDump(bytesOf(*kept), "synthetic");
  dump.storage = kept;
  return dump;
}

TestFolder::TestFolder() {
  std::string name = std::filesystem::temp_directory_path() / "jddr-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  path_ = name;
}

TestFolder::~TestFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TestFolder::write(const std::string& name, std::string_view content) const {
  const std::filesystem::path file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << content;
  return file;
}

}  // namespace jddr::test
