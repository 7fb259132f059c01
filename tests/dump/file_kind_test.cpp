#include "support/catch.h"
#include "support/dump_files.h"
#include "support/elf_writer.h"
#include "support/memory_image.h"

namespace jddr {

TEST_CASE("a file that is no dump is named, with the tool to use", "[dump]") {
  using namespace std::string_literals;
  const auto [content, expected] = GENERATE(table<std::string, std::string>({
      {"", "is empty"},
      {"hello\r\n", "is a text file"},
      {"\1\2\3", "is not an ELF core or a minidump"},
      {"FLR\0\0\2"s, "Mission Control"},
      {"\xCF\xFA\xED\xFE", "Mach-O"},
      {"\1\1\1\1\x0F\xEE\xDD\xB2", "AIX"},
      {"\xC4\xD9\xF2\x40", "z/OS"},
      {"MZ\x90", "Windows executable"},
      {"ProblemType: Crash", "apport-unpack"},
      {"\177ELF\2\1", "cut short"},
      {test::LibrarySpec{test::kLittle64}.write(), "an executable or a library"},
  }));
  const test::TestFolder folder;
  Work work;

  CHECK_THROWS_WITH(openDump(folder.write("core", content), work), test::containing(expected));
}

TEST_CASE("a missing file, a folder and a device each get their own refusal", "[dump]") {
  const test::TestFolder folder;
  Work work;

  CHECK_THROWS_WITH(openDump(folder.path() + "/core", work), test::containing("No such file"));
  CHECK_THROWS_WITH(openDump(folder.path(), work), test::containing("is a folder"));
  CHECK_THROWS_WITH(openDump("/dev/zero", work), test::containing("a device"));
}

}  // namespace jddr
