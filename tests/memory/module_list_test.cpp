#include "base/text.h"
#include "memory/address_space.h"
#include "support/catch.h"
#include "support/dump_files.h"
#include "support/elf_writer.h"
#include "support/memory_image.h"

namespace jddr {
namespace {

using test::ElfCoreWriter;
using test::LibrarySpec;

std::string describeModulesOf(const ElfCoreWriter& core) {
  const Dump dump = test::dumpOf(core.write());
  const AddressSpace memory(dump);
  std::string text;
  for (const Module& each : memory.modules())
    text += each.path + " " + hex(each.range.start) + "-" + hex(each.range.end) + " " +
            each.buildId + ";";
  return text;
}

/// A program at 0x10000 and a library at 0x20000, with a loader's list whose last entry is `next`.
ElfCoreWriter coreWithLinkMap(const Target& target, bool withHeaders, Address next = 0) {
  ElfCoreWriter core(target);
  for (const Address base : {0x10000U, 0x20000U}) {
    const std::string image =
        LibrarySpec{.target = target, .debugRecord = base == 0x10000 ? 0x30000U : 0}.write(base);
    core.segment(base, withHeaders ? image.substr(0, 0x2000) : "", 0x2000, 5)
        .segment(base + 0x2000, image.substr(0x2000));
  }
  test::ByteWriter loader(target);
  loader.word(1).word(0x30100);
  loader.padTo(0x100).word(0x10000).word(0x30300).word(0x12000).word(0x30200).word(0);
  loader.padTo(0x200).word(0x20000).word(0x30310).word(0x22000).word(next).word(0x30100);
  loader.padTo(0x300).cString("/bin/java").padTo(0x310).cString("/jdk/libjvm.so");
  return core.segment(0x30000, loader.data);
}

}  // namespace

TEST_CASE("loaded files are modules, and files that are only read are not", "[memory]") {
  const std::string image = LibrarySpec{test::kLittle64}.write();
  ElfCoreWriter core(test::kLittle64);
  core.files({{{0x10000, 0x12000}, 0, "/a.so"},
              {{0x12000, 0x13000}, 0x2000, "/a.so"},
              {{0x20000, 0x23000}, 0, "/a.so"},
              {{0x30000, 0x31000}, 0, "/classes.jsa"},
              {{0x40000, 0x41000}, 0, "/java"},
              {{0x42000, 0x43000}, 0, "/java"}});
  core.segment(0x10000, image).segment(0x20000, image).segment(0x30000, "data");
  core.segment(0x40000, "", 0x1000, 5).segment(0x42000, image.substr(0, 0x1000));

  CHECK(describeModulesOf(core) == "/a.so 0x10000-0x13000 01ab;/java 0x40000-0x43000 ;");
}

TEST_CASE("with no list of files, the dynamic loader's list names the modules", "[memory]") {
  const Target target = GENERATE(from_range(test::kAllTargets));
  const Address next = GENERATE(0U, 0x30100U, 0x30200U, 0x999U);  // An end, two cycles and a gap.

  CHECK(describeModulesOf(coreWithLinkMap(target, true, next)) ==
        "/bin/java 0x10000-0x13000 01ab;/jdk/libjvm.so 0x20000-0x23000 01ab;");
  CHECK(describeModulesOf(coreWithLinkMap(target, false, next).programHeadersAt(0x10040)) ==
        "/bin/java 0x10000-0x13000 ;/jdk/libjvm.so 0x20000-0x23000 ;");
}

TEST_CASE("with no loader's list either, a library goes by its own name", "[memory]") {
  CHECK(
      describeModulesOf(
          ElfCoreWriter(test::kBig64).segment(0x10000, LibrarySpec{test::kBig64}.write(), 0, 5)) ==
      "libdemo.so 0x10000-0x13000 01ab;");
}

TEST_CASE("the vDSO is a module, once", "[memory]") {
  ElfCoreWriter core(test::kLittle64);
  core.note(6, test::ByteWriter().u64(33).u64(0x10000).u64(0).data);
  core.segment(0x10000, LibrarySpec{test::kLittle64}.write(), 0, 5);

  CHECK(describeModulesOf(core) == "[vdso] 0x10000-0x13000 01ab;");
}

}  // namespace jddr
