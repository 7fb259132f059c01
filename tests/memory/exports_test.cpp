#include "memory/address_space.h"
#include "support/catch.h"
#include "support/dump_files.h"
#include "support/elf_writer.h"
#include "support/memory_image.h"
#include "support/minidump_writer.h"

namespace jddr {

TEST_CASE("an ELF export is found by either hash table, under glibc and musl", "[memory]") {
  constexpr Address kBase = 0x70000;
  const Target target = GENERATE(from_range(test::kAllTargets));
  const test::LibrarySpec library{.target = target,
                                  .exports = {{"first", 0x2100}, {"imported", 0}, {"last", 0x2200}},
                                  .gnuHash = GENERATE(true, false)};
  const bool glibc = GENERATE(true, false);
  const Dump dump = test::dumpOf(
      test::ElfCoreWriter(target).segment(kBase, library.write(glibc ? kBase : 0), 0, 5).write());
  const AddressSpace memory(dump);
  const Module& module = memory.modules().at(0);

  CHECK(findExport(memory, module, "first") == kBase + 0x2100);
  CHECK(findExport(memory, module, "last") == kBase + 0x2200);
  CHECK_FALSE(findExport(memory, module, "imported"));
  CHECK_FALSE(findExport(memory, module, "firs"));
}

TEST_CASE("a PE export is found in the loaded image, unless it is forwarded", "[memory]") {
  const Target target = GENERATE(test::kLittle32, test::kLittle64);
  const std::string image = test::peImageOf(
      target.pointerSize, {{"a", 0x10}, {"b", 0x20}, {"forwarded", 0}, {"z", 0x30}});
  const Dump dump = test::dumpOf(test::MinidumpWriter(target, test::MinidumpWriter::kWindows)
                                     .module({0x4000, 0x6000}, u"jvm.dll")
                                     .memory(0x4000, image)
                                     .write());
  const AddressSpace memory(dump);
  const Module& module = memory.modules().at(0);

  CHECK(findExport(memory, module, "a") == 0x4010);
  CHECK(findExport(memory, module, "b") == 0x4020);
  CHECK(findExport(memory, module, "z") == 0x4030);
  CHECK_FALSE(findExport(memory, module, "forwarded"));
  CHECK_FALSE(findExport(memory, module, "c"));
}

TEST_CASE("a small minidump's exports ask for a full one", "[memory]") {
  const Dump dump =
      test::dumpOf(test::MinidumpWriter(test::kLittle64, test::MinidumpWriter::kWindows)
                       .module({0x4000, 0x6000}, u"jvm.dll")
                       .write());
  const AddressSpace memory(dump);

  CHECK_THROWS_WITH(findExport(memory, memory.modules().at(0), "a"),
                    test::containing("full-memory dump"));
}

}  // namespace jddr
