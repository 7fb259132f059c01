#include "support/catch.h"
#include "support/memory_image.h"
#include "support/run_command.h"

namespace jddr::test {
namespace {

/// A process that was no JVM: two mappings that touch, then a gap, then another.
std::unique_ptr<Session> plainProcess(Target target = kLittle64) {
  MemoryImage image(target);
  for (const Address start : {0x1000U, 0x2000U, 0x5000U}) image.map({start, start + 0x1000});
  image.writeBytes(0x1000, "Hello, world\xFF\xFE\x01\x02needle");
  image.writeBytes(0x1FFD, "needle");
  image.writeBytes(0x5003, "needle");
  image.writeWord(0x5100, 0x5110);
  image.writeWord(0x5201, 0x5110);
  image.write(0x5300, 'h', 2);
  image.write(0x5302, 0x65E5, 2);
  return std::make_unique<Session>(image.toDump(), [](const AddressSpace&) { return nullptr; });
}

}  // namespace

TEST_CASE("hexdump prints as jdmpview does, and + and - move on", "[memory]") {
  const auto session = plainProcess();
  CHECK(runCommand(*session, "hexdump 1000 18").out ==
        "1000: 48656c6c 6f2c2077 6f726c64 fffe0102  |Hello, world....|\n"
        "1010: 6e65                                 |ne              |\n");
  CHECK_THAT(runCommand(*session, "hexdump 1000 2\n+\n+\n-").out,
             containing("1002: 6c6c") && containing("|o,              |\n1002: "));
  CHECK(runCommand(*session, "+").status == 2);
}

TEST_CASE("memory that ends early is shown as far as it goes, never as zeros", "[memory]") {
  const auto session = plainProcess();
  const CommandResult result = runCommand(*session, "hexdump 2ffe --json");
  CHECK(result.status == 4);
  CHECK_THAT(result.out, containing(R"("hex":"0000")") && containing(R"("address":"0x3000")"));
  CHECK(runCommand(*session, "hexdump 3000").status == 3);
  CHECK(runCommand(*session, "hexdump ffffffffffffffff").status == 3);
  CHECK_THAT(runCommand(*session, "hexdump 1000 1g").errors, containing("at most 16 MiB"));
  CHECK(runCommand(*session, "x/9999999999999999999gx 1000").status == 2);
}

TEST_CASE("integers are read in the target's byte order and width", "[memory]") {
  const auto little = plainProcess(kLittle32);
  const auto big = plainProcess(kBig64);
  CHECK(runCommand(*little, "x/x 1000").out == "\t0x1000: 6c6c6548\n");
  CHECK(runCommand(*big, "X/2HX 1000").out == "\t0x1000: 4865\n\t0x1002: 6c6c\n");
  CHECK(runCommand(*little, "x/2db 100c").out == "\t0x100c: -1\n\t0x100d: -2\n");
  CHECK(runCommand(*little, "!i16 100c").out == "0x100c: 0xFEFF (-257)\n");
  CHECK(runCommand(*little, "!udata 5100").out == "0x5100: 0x00005110 (20752)\n");
  CHECK(runCommand(*big, "x/k 5100").out == "\t0x5100:   0000000000005110   .+16\n");
  CHECK(runCommand(*big, "x/q 1000").status == 2);
}

TEST_CASE("!j9x takes DDR's ranges, widths and columns", "[memory]") {
  const auto session = plainProcess();
  const std::string expected = "0x00001000 :  6548 6c6c [ Hell ]\n0x00001004 :  2c6f      [ o, ]\n";
  const std::string range = GENERATE("0x1000,6", "1000..1006", "1006,-6", "1000,d6", "1000 , 0x6");
  CHECK(runCommand(*session, "!j9x " + range + ",2,2").out == expected);
  CHECK(runCommand(*session, "!j9x " + range + ",3").status == 2);
}

TEST_CASE("find gives every match, across mappings too", "[memory]") {
  const auto session = plainProcess();
  CHECK(runCommand(*session, "find needle").out == "#0: 0x1010\n#1: 0x1ffd\n#2: 0x5003\n");
  CHECK(runCommand(*session, "find 0xFFFE01").out == "#0: 0x100c\n");
  CHECK(runCommand(*session, "find h\u65e5 --utf16").out == "#0: 0x5300\n");
  CHECK(runCommand(*session, "find haystack").out == "No matches found.\n");
  CHECK(runCommand(*session, "!findpattern 6e65,1,1011").out == "Result = 0x0000000000001FFD\n");
}

TEST_CASE("find takes jdmpview's range, alignment and counts, and findnext goes on", "[memory]") {
  const auto session = plainProcess();
  const auto matchesOf = [&](const std::string& lines) {
    std::string matches;
    const std::string out = runCommand(*session, lines).out;
    for (size_t at = 0; (at = out.find(": 0x", at)) != std::string::npos; ++at)
      matches += out.substr(at + 3, 5);
    return matches;
  };
  CHECK(matchesOf("find needle,1011,5003,,0,9") == "x1ffdx5003");
  CHECK(matchesOf("find needle,,,16,0,9") == "x1010");
  CHECK(matchesOf("find needle,,,,,\nfindnext\nfindnext\nfindnext") == "x1010x1ffdx5003");
  CHECK_THAT(runCommand(*session, "find needle,,,,6,1").out, containing("|needle  "));
  CHECK_THAT(runCommand(*session, "find needle --limit 2").out, containing("there may be more"));
  const std::string wrong =
      GENERATE("findnext", "find ,", "find 0xzz", "find a,2,1", "find a,,,0", "find a,,,,,,");
  CHECK(runCommand(*session, wrong).status == 2);
}

TEST_CASE("findptr looks for the target's own form of a pointer", "[memory]") {
  const auto session = plainProcess(GENERATE(from_range(kAllTargets)));
  CHECK(runCommand(*session, "findptr 0x5110").out == "#0: 0x5100\n");
  CHECK(runCommand(*session, "findptr 5110,,,1,0,9").out == "#0: 0x5100\n#1: 0x5201\n");
}

TEST_CASE("raw memory is refused under --redact", "[memory]") {
  const std::string line = GENERATE("hexdump 1000", "!j9x 1000", "x/x 1000", "!u8 1000", "find H");
  const CommandResult result = runCommand(*plainProcess(), line + " --redact");
  CHECK(result.status == 2);
  CHECK(result.out.empty());
}

}  // namespace jddr::test
