#include "support/catch.h"
#include "support/dump_files.h"
#include "support/elf_writer.h"
#include "support/fake_jvm.h"
#include "support/run_command.h"

namespace jddr {
namespace {

using test::containing;

test::CommandResult runWithoutVm(const std::string& line) {
  const std::string image = test::LibrarySpec{test::kBig64}.write();
  test::ElfCoreWriter core(test::kBig64);
  core.thread(1).process(1, "cat secret").segment(0x10000, image.substr(0, 0x1000), 0x2000, 5);
  core.files({{{0x10000, 0x12000}, 0, "/gone/libDemo.so"},
              {{0x12000, 0x13000}, 0x2000, "/gone/libDemo.so"}});
  Session session(test::dumpOf(core.write()), [](const AddressSpace&) { return nullptr; });
  return test::runCommand(session, line);
}

}  // namespace

TEST_CASE("info answers for a process that was no JVM", "[commands][dumps]") {
  const test::CommandResult result = runWithoutVm("info --json");

  CHECK(result.status == 0);
  CHECK_THAT(result.out, containing(R"("format":"elf","architecture":"s390x","byte_order":"big")"));
  CHECK_THAT(result.out, containing(R"("modules":[{"name":"libDemo.so","base":"0x10000"}])"));
  CHECK_THAT(result.out, containing(R"("vm":null)"));
}

TEST_CASE("info leaves out both command lines when it redacts", "[commands][dumps]") {
  const std::string format = GENERATE("", " --json");
  const test::FakeJvm fake;

  CHECK_THAT(runWithoutVm("info" + format).out, containing("secret"));
  CHECK_THAT(runWithoutVm("info --redact" + format).out, !containing("secret"));
  CHECK_THAT(test::runCommand(*fake.open(), "info" + format).out, containing("java Main"));
  CHECK_THAT(test::runCommand(*fake.open(), "info --redact" + format).out,
             !containing("java Main"));
}

TEST_CASE("info says that a collection was running", "[commands][dumps]") {
  test::FakeJvm fake;
  fake.info.collecting = true;

  const test::CommandResult result = test::runCommand(*fake.open(), "info");

  CHECK_THAT(result.out, containing("serial; a collection was running"));
  CHECK_THAT(result.out, containing("all in the dump"));
}

TEST_CASE("info measures the heap that the dump lacks, and is then partial", "[commands][dumps]") {
  test::FakeJvm fake;
  fake.newArray("byte[]", 8000);
  Dump dump = fake.image.toDump();
  for (Segment& segment : dump.segments)
    if (segment.range.start == test::FakeJvm::kHeapBase)
      segment.saved = segment.saved.first(fake.top() - test::FakeJvm::kHeapBase - 4096);

  const test::CommandResult result = test::runCommand(*fake.open(std::move(dump)), "info --json");

  CHECK(result.status == 4);
  CHECK_THAT(result.out, containing(R"("heap_missing_bytes":4096)"));
  CHECK_THAT(result.out,
             containing("4 KiB of the heap's 7.9 KiB in use, from 0x10000f70, was left out"));
  CHECK_THAT(result.out, containing(R"("status":"partial")"));
}

TEST_CASE("modules and maps list what the process had mapped", "[commands][dumps]") {
  CHECK_THAT(runWithoutVm("modules DEMO --csv").out,
             containing("\nlibDemo.so,0x10000,12288,01ab,"));
  CHECK_THAT(runWithoutVm("modules other --json").out, containing(R"("modules":[])"));
  CHECK(runWithoutVm("maps --csv").out ==
        "start,end,permissions,bytes,saved_bytes,state,path\n"
        "0x10000,0x12000,r-x,8192,4096,partly saved,/gone/libDemo.so\n"
        "0x12000,0x13000,,4096,0,left out,/gone/libDemo.so\n");
  CHECK_THAT(runWithoutVm("maps 12010 --csv").out, !containing("0x10000"));
}

}  // namespace jddr
