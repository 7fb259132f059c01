#include "memory/address_space.h"

#include "dump/mapped_file.h"
#include "support/catch.h"
#include "support/dump_files.h"
#include "support/elf_writer.h"
#include "support/memory_image.h"

namespace jddr {

using test::containing;
using test::dumpOf;
using test::ElfCoreWriter;

TEST_CASE("numbers are read in the target's width and byte order", "[memory]") {
  const Target target = GENERATE(from_range(test::kAllTargets));
  const Dump dump =
      dumpOf(ElfCoreWriter(target)
                 .segment(0x10, test::ByteWriter(target).word(0x11223344).u16(0xfffe).data)
                 .write());
  const AddressSpace memory(dump);

  CHECK(memory.readWord(0x10) == 0x11223344);
  CHECK(memory.read<int16_t>(0x10 + target.pointerSize) == -2);
  CHECK(memory.tryReadWord(0x10) == 0x11223344);
  CHECK_FALSE(memory.tryReadWord(0x13));
}

TEST_CASE("neighbours that follow each other in the file are one run", "[memory]") {
  const Dump dump = dumpOf(ElfCoreWriter(test::kLittle64)
                               .segment(0x10, "ab")
                               .segment(0x12, "cd")
                               .segment(0x15, "e")
                               .write());
  CHECK(bytesAsText(AddressSpace(dump).bytesFrom(0x11)) == "bcd");
}

TEST_CASE("a read may span neighbours that lie apart in the file", "[memory]") {
  const Dump dump = dumpOf(ElfCoreWriter(test::kLittle64)
                               .segment(0x12, std::string("cd\0", 3))
                               .segment(0x10, "ab")
                               .write());
  const AddressSpace memory(dump);

  CHECK(bytesAsText(memory.bytes(0x11, 2)) == "bc");
  CHECK(memory.readCString(0x10) == "abcd");
  CHECK(memory.has(0x10, 5));
  CHECK(memory.gapsIn({0x10, 0x15}).empty());
  CHECK_THROWS_WITH(memory.readCString(0x10, 4), containing("does not end within 4 bytes"));
}

TEST_CASE("missing memory is never zeros, and says why it is missing", "[memory]") {
  const std::string file = ElfCoreWriter(test::kLittle64)
                               .segment(0x10, "ab", 0x10)
                               .segment(0x20, "", 8)
                               .segment(0x30, "cdef", 8)
                               .write();
  const Dump dump = dumpOf(file.substr(0, file.size() - 3));
  const AddressSpace memory(dump);

  std::vector<std::pair<AddressRange, Absence>> gaps;
  for (const Gap& gap : memory.gapsIn({0x11, 0x36})) gaps.emplace_back(gap.range, gap.absence);

  CHECK(gaps == decltype(gaps){{{0x12, 0x28}, Absence::filtered},
                               {{0x28, 0x30}, Absence::unmapped},
                               {{0x31, 0x34}, Absence::truncated},
                               {{0x34, 0x36}, Absence::filtered}});
  CHECK_THROWS_WITH(memory.bytes(0x10, 3), containing("0x12 was left out"));
  CHECK_THROWS_WITH(memory.bytes(0x28, 1), containing("not mapped"));
  CHECK_THROWS_WITH(memory.readCString(0x30), containing("0x31 is past the end of the file"));
}

TEST_CASE("reads at the top of memory and of any size fail cleanly", "[memory]") {
  const Dump dump = dumpOf(
      ElfCoreWriter(test::kLittle64).segment(0, "ab").segment(UINT64_MAX - 1, "cdef").write());
  const AddressSpace memory(dump);

  CHECK_THROWS_AS(memory.bytes(UINT64_MAX - 1, 4), CorruptData);
  CHECK_THROWS_AS(memory.bytes(1, UINT64_MAX), CorruptData);
  CHECK_FALSE(memory.has(UINT64_MAX, 2));
  CHECK(memory.gapsIn({0, UINT64_MAX}).size() == 1);
}

}  // namespace jddr
