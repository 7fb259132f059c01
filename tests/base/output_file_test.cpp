#include "base/output_file.h"

#include <fstream>

#include "base/errors.h"
#include "support/catch.h"
#include "support/dump_files.h"

namespace jddr::test {
namespace {

namespace fs = std::filesystem;

std::string firstLineOf(const std::string& path) {
  std::ifstream file(path);
  std::string line;
  std::getline(file, line);
  return line;
}

}  // namespace

TEST_CASE("a file is replaced only by a commit, and nothing else is left", "[files]") {
  const bool commits = GENERATE(false, true);
  const TestFolder folder;
  const std::string path = folder.write("out", "old");
  {
    OutputFile file(path, folder.path() + "/core");
    file.write("new");
    CHECK(firstLineOf(path) == "old");
    if (commits) file.commit();
  }
  CHECK(firstLineOf(path) == (commits ? "new" : "old"));
  CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("the dump is not overwritten under any of its names", "[files]") {
  const TestFolder folder;
  const std::string dump = folder.write("core", "dump");
  fs::create_symlink(dump, folder.path() + "/soft");
  fs::create_hard_link(dump, folder.path() + "/hard");

  for (const std::string name : {"/core", "/./core", "/soft", "/hard"})
    CHECK_THROWS_WITH(OutputFile(folder.path() + name, dump), containing("it is the dump"));
  CHECK(firstLineOf(dump) == "dump");
}

TEST_CASE("a file is written through a link to it", "[files]") {
  const TestFolder folder;
  const std::string target = folder.write("target", "old");
  fs::create_symlink(target, folder.path() + "/link");

  OutputFile file(folder.path() + "/link", folder.path() + "/core");
  file.write("new");
  file.commit();

  CHECK(firstLineOf(target) == "new");
}

TEST_CASE("a file that cannot be made is refused at once, with the cause", "[files]") {
  const TestFolder folder;
  const std::string dump = folder.write("core", "dump");

  CHECK_THROWS_WITH(OutputFile(folder.path() + "/no/file", dump), containing("No such file"));
  CHECK_THROWS_WITH(OutputFile(folder.path(), dump), containing("Is a directory"));
  CHECK_THROWS_AS(OutputFile("", dump), UsageError);
}

}  // namespace jddr::test
