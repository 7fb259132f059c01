#include "golden/heap_file.h"

#include <fstream>

#include "base/text.h"
#include "golden/dumps/golden_dump.h"
#include "support/catch.h"
#include "support/dump_files.h"

namespace jddr::test {
namespace {

struct ShopAsHeapFile {
  const GoldenDump shop = shopDump(ShopFate::deadlocked);
  const std::unique_ptr<Session> process = shop.open();
  const Source source{"a heap dump",
                      {Evidence::objects, Evidence::fieldValues, Evidence::roots,
                       Evidence::javaStacks, Evidence::locals}};
  const std::unique_ptr<Session> file = openAsHeapFile(*process, source);

  void checkSameAnswer(const std::string& line) const {
    CAPTURE(line);
    const CommandResult expected = runCommand(*process, line + " --json");
    CHECK(runCommand(*file, line + " --json").out == expected.out);
    CHECK(expected.status == 0);
  }
};

}  // namespace

TEST_CASE_METHOD(ShopAsHeapFile, "a heap that is no process memory gives the same answers",
                 "[golden]") {
  REQUIRE(file->dump().segments.empty());
  for (const char* line : {"histo", "histo --retained", "classes", "class *", "loaders", "roots",
                           "dominators", "leaks", "waste", "properties", "frame main",
                           "check --max-heap 1g", "objects --class String --fields value.length"})
    checkSameAnswer(line);
  for (const HeapObject& object : everyObjectOf(process->jvm()))
    for (const char* command : {"object --depth 2 ", "path --all --weak ", "referrers "})
      checkSameAnswer(command + hex(object.address));
}

TEST_CASE_METHOD(ShopAsHeapFile, "such a heap is exported as the same bytes", "[golden]") {
  const TestFolder folder;
  const auto exported = [&](Session& session) {
    const std::string path = folder.path() + "/heap.hprof";
    CHECK(runCommand(session, "export --hprof " + path).status == 0);
    std::ifstream in(path, std::ios::binary);
    return std::string(std::istreambuf_iterator<char>(in), {});
  };
  CHECK(exported(*file) == exported(*process));
}

TEST_CASE_METHOD(ShopAsHeapFile, "a command is refused by what the source lacks", "[golden]") {
  const CommandResult locks = runCommand(*file, "locks");
  CHECK(locks.status == 3);
  CHECK(locks.errors ==
        "jddr: a heap dump has no locks; ask for a core or a full-memory dump, or a javacore\n");
  CHECK_THAT(
      runCommand(*file, "hexdump 10000000").errors,
      containing("has no raw memory; ask for a core or a full-memory dump, or a small minidump"));

  const Source bare{"a bare list", {Evidence::objects}};
  const auto list = openAsHeapFile(*process, bare);
  CHECK(runCommand(*list, "histo").status == 0);
  CHECK_THAT(runCommand(*list, "histo --live").errors, containing("a bare list has no roots"));
  CHECK_THAT(runCommand(*list, "objects --class String --fields value").errors,
             containing("no field values"));
}

}  // namespace jddr::test
