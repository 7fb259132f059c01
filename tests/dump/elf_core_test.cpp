#include "dump/limits.h"
#include "dump/mapped_file.h"
#include "support/catch.h"
#include "support/dump_files.h"
#include "support/elf_writer.h"
#include "support/memory_image.h"

namespace jddr {
namespace {

using test::containing;
using test::dumpOf;
using test::ElfCoreWriter;

ElfCoreWriter crashedCore(const Target& target) {
  ElfCoreWriter core(target);
  core.thread(41, 11).process(40, "java Main ").signalInfo(11, 1, 0x1230).thread(40, 11);
  core.files({{{0x8000, 0x9000}, 0x2000, "/lib/data"}});
  core.segment(0x8000, "", 0x1000, ElfCoreWriter::kRead).segment(0x1000, "0123456789", 0x1000);
  return core;
}

}  // namespace

TEST_CASE("a core gives its memory, threads, files and signal", "[dump][elf]") {
  const Target target = GENERATE(from_range(test::kAllTargets));
  const bool gcore = GENERATE(false, true);

  const Dump dump = dumpOf(crashedCore(target).write(gcore));

  CHECK(dump.target == target);
  CHECK(dump.writer == (gcore ? "gcore" : "kernel"));
  CHECK(dump.processId == 40);
  CHECK(dump.commandLine == "java Main");
  REQUIRE(dump.segments.size() == 2);
  CHECK(dump.segments[0].range == AddressRange{0x1000, 0x2000});
  CHECK(bytesAsText(dump.segments[0].saved) == "0123456789");
  CHECK(dump.segments[0].writable);
  CHECK_FALSE(dump.segments[1].writable);
  REQUIRE(dump.threads.size() == 2);
  CHECK(dump.threads[1].id == 40);
  REQUIRE(dump.fileMappings.size() == 1);
  CHECK(dump.fileMappings[0].fileOffset == 0x2000);
  CHECK(dump.fileMappings[0].path == "/lib/data");
  const Fault fault = dump.fault.value_or(Fault{});
  CHECK(fault.signal == "SIGSEGV");
  CHECK(fault.code == "SEGV_MAPERR");
  CHECK(fault.address == 0x1230);
  CHECK(fault.threadId == 41);
  CHECK(dump.damage.empty());
}

TEST_CASE("each CPU's registers are found in its register set", "[dump][elf]") {
  const auto [target, pc, sp, link, name, index] =
      GENERATE(table<Target, unsigned, unsigned, unsigned, std::string, unsigned>({
          {test::kLittle64, 0x110, 0x113, 0, "r13", 2},
          {test::kLittle32, 0x10c, 0x10f, 0, "ebp", 5},
          {{Architecture::aarch64}, 0x120, 0x11f, 0x11e, "x20", 20},
          {{Architecture::ppc64}, 0x120, 0x101, 0x124, "r14", 14},
          {test::kBig64, 0x101, 0x111, 0x110, "r0", 2},
      }));

  const Registers registers =
      dumpOf(crashedCore(target).write()).threads.at(0).registers.value_or(Registers{});

  CHECK(registers.pc == pc);
  CHECK(registers.sp == sp);
  CHECK(registers.link == link);
  CHECK(registers.named(name) == 0x100 + index);
}

TEST_CASE("a signal that was sent has no fault address, and SIGSTOP is no fault", "[dump][elf]") {
  const auto faultOf = [](int signal, int code) {
    return dumpOf(ElfCoreWriter(test::kLittle64)
                      .thread(1, signal)
                      .signalInfo(signal, code, 1)
                      .segment(0x1000, "x")
                      .write())
        .fault;
  };
  const Fault sent = faultOf(7, -6).value_or(Fault{});
  CHECK(sent.signal == "SIGBUS");
  CHECK(sent.code == "SI_TKILL");
  CHECK_FALSE(sent.address);
  CHECK_FALSE(faultOf(19, 0));
}

TEST_CASE("a truncated core keeps the bytes that are left and counts the rest", "[dump][elf]") {
  const std::string file = crashedCore(test::kLittle64).write();

  const Dump dump = dumpOf(file.substr(0, file.size() - 4));

  CHECK(dump.truncated);
  CHECK(bytesAsText(dump.segments.at(0).saved) == "012345");
  CHECK(dump.segments[0].cutBytes == 4);
  CHECK(dump.segments.at(1).cutBytes == 0);
  REQUIRE(dump.damage.size() == 1);
  CHECK_THAT(dump.damage[0].message, containing("the last 4 bytes"));
}

TEST_CASE("no cut of a core is taken for a whole one", "[dump][elf]") {
  const std::string file =
      crashedCore(GENERATE(test::kLittle64, test::kBig32)).write(GENERATE(false, true));
  size_t opened = 0;
  for (size_t size = 0; size < file.size(); ++size) {
    try {
      const Dump dump = dumpOf(file.substr(0, size));
      REQUIRE((dump.truncated && !dump.damage.complete()));
      ++opened;
    } catch (const Unanswerable&) {
      REQUIRE(size < 64 + 3 * 56);  // Only lost headers make it useless.
    }
  }
  CHECK(opened > 0);
}

TEST_CASE("a gcore file that lost its notes keeps its memory", "[dump][elf]") {
  const std::string file = crashedCore(test::kLittle64).write(true);

  const Dump dump = dumpOf(file.substr(0, file.find("0123456789") + 10));

  CHECK(dump.threads.empty());
  CHECK(bytesAsText(dump.segments.at(0).saved) == "0123456789");
  REQUIRE(dump.damage.size() == 2);
  CHECK_THAT(dump.damage[1].message, containing("notes are lost"));
}

TEST_CASE("more than 65,535 segments are read, even when their count is cut off", "[dump][elf]") {
  constexpr size_t kCount = 66'000;
  ElfCoreWriter core(GENERATE(test::kLittle64, test::kBig32));
  core.thread(1);
  for (size_t i = 0; i < kCount; ++i) core.segment(0x1000 + 16 * i, "ab");
  const std::string file = core.write();

  CHECK(dumpOf(file).segments.size() == kCount);
  CHECK(dumpOf(file.substr(0, file.size() - 100)).segments.size() == kCount);
}

TEST_CASE("overlapping segments are trimmed and reported", "[dump][elf]") {
  const Dump dump = dumpOf(ElfCoreWriter(test::kLittle64)
                               .thread(1)
                               .segment(0x10, "abcd")
                               .segment(0x11, "B")
                               .segment(0x12, "CDEF")
                               .write());

  REQUIRE(dump.segments.size() == 2);
  CHECK(dump.segments[1].range == AddressRange{0x14, 0x16});
  CHECK(bytesAsText(dump.segments[1].saved) == "EF");
  CHECK_FALSE(dump.damage.complete());
}

TEST_CASE("a list of files with an impossible count is not used", "[dump][elf]") {
  const std::string note = test::ByteWriter().u64(UINT64_MAX / 3).u64(1).zeros(64).data;

  const Dump dump = dumpOf(
      ElfCoreWriter(test::kLittle64).thread(1).note(0x46494c45, note).segment(0x10, "a").write());

  CHECK(dump.fileMappings.empty());
  REQUIRE(dump.damage.size() == 1);
  CHECK_THAT(dump.damage[0].message, containing("NT_FILE"));
}

TEST_CASE("a core with more threads than the limit is refused", "[dump][elf]") {
  ElfCoreWriter core(test::kLittle64);
  for (size_t i = 0; i <= kMaxDumpThreads; ++i) core.note(1, "");
  CHECK_THROWS_WITH(dumpOf(core.segment(0x10, "a").write()),
                    containing("more than 200,000 threads"));
}

TEST_CASE("a FreeBSD core is refused by name", "[dump][elf]") {
  std::string file = crashedCore(test::kLittle64).write();
  file[7] = 9;
  CHECK_THROWS_WITH(dumpOf(file), containing("BSD core"));
}

}  // namespace jddr
