#include "memory/address_space.h"
#include "support/catch.h"
#include "support/dump_files.h"
#include "support/elf_writer.h"
#include "support/memory_image.h"

namespace jddr {
namespace {

using test::containing;
using test::LibrarySpec;

constexpr Address kDemoBase = 0x70000;
constexpr Address kDemoConstant = kDemoBase + LibrarySpec::kConstantsOffset;

/// A core that leaves out a library's read-only pages, but for the first if `withHeader`.
Dump coreWithoutConstants(const std::string& path, bool withHeader = true,
                          const std::string& buildId = "\x01\xab") {
  const std::string image = LibrarySpec{test::kLittle64, buildId}.write(kDemoBase);
  return test::dumpOf(test::ElfCoreWriter(test::kLittle64)
                          .thread(1)
                          .files({{{kDemoBase, kDemoBase + 0x2000}, 0, path},
                                  {{kDemoBase + 0x2000, kDemoBase + 0x3000}, 0x2000, path}})
                          .segment(kDemoBase, image.substr(0, withHeader ? 0x1000 : 0), 0x2000, 5)
                          .segment(kDemoBase + 0x2000, image.substr(0x2000, 0x800), 0x1000)
                          .write());
}

}  // namespace

TEST_CASE("a library with the dump's build-id fills its read-only gaps and no others", "[memory]") {
  const test::TestFolder folder;
  const std::string path = folder.write("libdemo.so", LibrarySpec{test::kLittle64}.write());
  const Dump dump = coreWithoutConstants(path + GENERATE("", " (deleted)"));
  const AddressSpace memory(dump);

  CHECK(memory.readCString(kDemoConstant) == "constant");
  CHECK(memory.bytes(kDemoBase, 0x2800).size() == 0x2800);
  CHECK_FALSE(memory.has(kDemoBase + 0x2800));
  CHECK(memory.matchingFile(memory.modules().at(0)) == path);
  CHECK(memory.warnings().empty());
}

TEST_CASE("a sysroot may mirror the machine, the JDK, or hold just the file", "[memory]") {
  const test::TestFolder sysroot;
  sysroot.write(GENERATE("gone/jdk/lib/libdemo.so", "lib/libdemo.so", "libdemo.so"),
                LibrarySpec{test::kLittle64}.write());
  const Dump dump = coreWithoutConstants("/gone/jdk/bin/../lib/libdemo.so");

  CHECK(AddressSpace(dump, sysroot.path()).readCString(kDemoConstant) == "constant");
}

TEST_CASE("a library from the dump's archive is used", "[memory]") {
  const test::TestFolder folder;
  Dump dump = coreWithoutConstants("/gone/libdemo.so");
  dump.packedFiles.push_back(
      {"gone/libdemo.so", folder.write("copy", LibrarySpec{test::kLittle64}.write())});

  CHECK(AddressSpace(dump).readCString(kDemoConstant) == "constant");
}

TEST_CASE("a library with another build-id is refused, and the right one is named", "[memory]") {
  const test::TestFolder folder;
  const std::string path =
      folder.write("libdemo.so", LibrarySpec{test::kLittle64, "\x02\xcd"}.write());
  const Dump dump = coreWithoutConstants(path);
  const AddressSpace memory(dump);

  CHECK_THROWS_WITH(memory.readCString(kDemoConstant),
                    containing(path) && containing("build-id 01ab"));
  CHECK(memory.gapsIn({kDemoConstant, kDemoConstant + 1}).at(0).absence == Absence::fileNotAtHand);
  CHECK_FALSE(memory.matchingFile(memory.modules().at(0)));
  REQUIRE(memory.warnings().size() == 1);
  CHECK_THAT(memory.warnings()[0].message,
             containing("its build-id is 02cd, and the dump's is 01ab"));
}

TEST_CASE("with no header, only a file that was given and has the same layout is used",
          "[memory]") {
  const test::TestFolder folder;
  const Dump dump = coreWithoutConstants(
      folder.write("same/libdemo.so", LibrarySpec{test::kLittle64}.write()), false);
  folder.write("other/libdemo.so",
               LibrarySpec{.target = test::kLittle64, .exports = {{"more", 1}}}.write());

  CHECK_FALSE(AddressSpace(dump).has(kDemoConstant));
  CHECK_FALSE(AddressSpace(dump, folder.path() + "/other").has(kDemoConstant));
  const AddressSpace memory(dump, folder.path() + "/same");
  CHECK(memory.readCString(kDemoConstant) == "constant");
  REQUIRE(memory.warnings().size() == 1);
  CHECK_THAT(memory.warnings()[0].message, containing("layout alone"));
}

TEST_CASE("a library that was linked with no build-id is matched by its header and layout",
          "[memory]") {
  const test::TestFolder folder;
  const std::string path = folder.write("libdemo.so", LibrarySpec{test::kLittle64, ""}.write());
  const Dump dump = coreWithoutConstants(path, true, "");
  CHECK(AddressSpace(dump).readCString(kDemoConstant) == "constant");

  folder.write("libdemo.so", LibrarySpec{test::kLittle64}.write());
  CHECK_FALSE(AddressSpace(dump).has(kDemoConstant));
}

}  // namespace jddr
