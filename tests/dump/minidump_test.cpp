#include "dump/mapped_file.h"
#include "support/catch.h"
#include "support/dump_files.h"
#include "support/memory_image.h"
#include "support/minidump_writer.h"

namespace jddr {
namespace {

using test::containing;
using test::dumpOf;
using test::MinidumpWriter;

MinidumpWriter fullWindowsDump(const Target& target) {
  const std::string codeView = test::ByteWriter()
                                   .text("RSDS")
                                   .u32(0x01020304)
                                   .u16(0x0506)
                                   .u16(0x0708)
                                   .text("ABCDEFGH")
                                   .u32(0x1a)
                                   .data;
  MinidumpWriter writer(target, MinidumpWriter::kWindows);
  writer.thread(7, 0x111, 0x222).thread(8, 0x333, 0x444);
  writer.module({0x4000, 0x6000}, u"C:\\caf\u00e9\\jvm.dll", codeView);
  writer.exception(8, 0xC0000005, 0, 0x555, {1, 0xFFFFFFFF80001230}, 0x555);
  writer.memory(0x9000, "later").memory(0x1002, "first");
  writer.region({0x1000, 0x2000}, MinidumpWriter::kExecuteRead)
      .region({0x2000, 0x3000}, MinidumpWriter::kReadWrite, false);
  return writer;
}

}  // namespace

TEST_CASE("a Windows minidump gives its threads, modules and exception", "[dump][minidump]") {
  const Target target =
      GENERATE(values({test::kLittle32, test::kLittle64, Target{Architecture::aarch64}}));

  const Dump dump = dumpOf(fullWindowsDump(target).write());

  CHECK(dump.format == DumpFormat::minidump);
  CHECK(dump.target == target);
  CHECK(dump.operatingSystem == "windows");
  CHECK_FALSE(dump.stacksOnly);
  const Registers registers = dump.threads.at(1).registers.value_or(Registers{});
  CHECK(registers.pc == 0x333);
  CHECK(registers.sp == 0x444);
  CHECK(dump.modules.at(0).path == "C:\\caf\u00e9\\jvm.dll");
  CHECK(dump.modules[0].name() == "jvm.dll");
  CHECK(dump.modules[0].buildId == "010203040506070841424344454647481a");
  const Fault fault = dump.fault.value_or(Fault{});
  CHECK(fault.signal == "EXCEPTION_ACCESS_VIOLATION");
  CHECK(fault.code == "write");
  CHECK(fault.address == (target.pointerSize == 4 ? 0x80001230 : 0xFFFFFFFF80001230));
  CHECK(fault.threadId == 8);
  CHECK(fault.registers.value_or(Registers{}).pc == 0x555);
  CHECK(dump.damage.empty());
}

TEST_CASE("a full minidump's ranges keep their data, and committed memory with none is listed",
          "[dump][minidump]") {
  const Dump dump = dumpOf(fullWindowsDump(test::kLittle64).write());

  REQUIRE(dump.segments.size() == 4);
  CHECK(dump.segments[0].range == AddressRange{0x1000, 0x1002});
  CHECK(dump.segments[0].saved.empty());
  CHECK(bytesAsText(dump.segments[1].saved) == "first");
  CHECK((dump.segments[1].executable && !dump.segments[1].writable));
  CHECK(dump.segments[2].range == AddressRange{0x1007, 0x2000});
  CHECK(bytesAsText(dump.segments[3].saved) == "later");
}

TEST_CASE("no cut of a minidump is taken for a whole one", "[dump][minidump]") {
  const std::string file = fullWindowsDump(test::kLittle64).write();
  for (size_t size = 0; size < file.size(); ++size) {
    try {
      const Dump dump = dumpOf(file.substr(0, size));
      REQUIRE((dump.truncated && !dump.damage.complete()));
    } catch (const Unanswerable&) {
      REQUIRE(size < 300);  // Up to the stream that names the CPU.
    }
  }
  CHECK(dumpOf(file.substr(0, file.size() - 2)).segments.at(1).cutBytes == 2);
}

TEST_CASE("a small minidump is marked, and its repeated ranges are no damage", "[dump][minidump]") {
  const Dump dump = dumpOf(MinidumpWriter(test::kLittle64, MinidumpWriter::kWindows)
                               .thread(1, 0, 0)
                               .smallMemory(0x10, "stack")
                               .smallMemory(0x10, "stack")
                               .write());
  CHECK(dump.stacksOnly);
  CHECK(dump.segments.size() == 1);
  CHECK(dump.damage.empty());
}

TEST_CASE("a Linux minidump gives its maps, and the first exception that is a fault",
          "[dump][minidump]") {
  MinidumpWriter writer(test::kLittle64, MinidumpWriter::kLinux);
  writer.thread(1, 0x500, 0)
      .exception(1, 19, 0, 0x500, {}, 0x500)
      .exception(2, 11, 0, 0x600, {}, 0x600);
  writer.module({0x1000, 0x2000}, u"/lib/a b.so", "LEpB\x12\x34");
  writer.stream(0x47670009, "1000-2000 r-xp 00003000 08:01 17     /lib/a b.so\nnonsense\n");

  const Dump dump = dumpOf(writer.write());

  CHECK(dump.modules.at(0).buildId == "1234");
  CHECK(dump.fileMappings.at(0).path == "/lib/a b.so");
  CHECK(dump.fileMappings[0].fileOffset == 0x3000);
  CHECK(dump.segments.at(0).executable);
  const Fault fault = dump.fault.value_or(Fault{});
  CHECK(fault.threadId == 2);
  CHECK_FALSE(fault.address);  // LLDB's "address" is only the pc.
}

TEST_CASE("a minidump with more streams than the limit is refused", "[dump][minidump]") {
  std::string file = fullWindowsDump(test::kLittle64).write();
  file[11] = 0x7f;
  CHECK_THROWS_WITH(dumpOf(file), containing("more than 250,000 streams"));
}

}  // namespace jddr
