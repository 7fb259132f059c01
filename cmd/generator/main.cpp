#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <iterator>

#include "generator/manifest.h"

namespace {

std::string readFile(const std::filesystem::path& path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

// An unchanged file keeps its time, so nothing that includes it is compiled again.
void writeIfChanged(const std::filesystem::path& path, const std::string& content) {
  if (readFile(path) == content) return;
  std::filesystem::create_directories(path.parent_path());
  std::ofstream file;
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.open(path);
  file << content << std::flush;
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only printing can throw
  if (argc != 3) {
    fmt::print(stderr, "usage: jddr_generator MANIFEST OUTPUT-STEM\n");
    return 2;
  }
  try {
    const std::filesystem::path header = std::string(argv[2]) + ".h";
    const auto code = jddr::generator::emit(jddr::generator::parseManifest(readFile(argv[1])),
                                            header.filename().string());
    writeIfChanged(header, code.header);
    writeIfChanged(std::string(argv[2]) + ".cpp", code.source);
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}: {}\n", argv[1], error.what());
    return 1;
  }
}
