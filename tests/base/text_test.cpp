#include "base/text.h"

#include "support/catch.h"

namespace jddr {

TEST_CASE("an address is read as people type it", "[base]") {
  const char* typed = GENERATE("0x7fA0", "0X7FA0", "7fa0", " 0x00007fa0\r");
  CHECK(parseHex(typed) == 0x7FA0U);
}

TEST_CASE("what is no address is refused, not read in part", "[base]") {
  const char* typed = GENERATE("", "0x", "12g", "-1", "0x1ffffffffffffffff");
  CHECK_FALSE(parseHex(typed));
}

TEST_CASE("counts may be grouped, and sizes may have a unit", "[base]") {
  CHECK(parseCount("1,000_000") == 1'000'000U);
  CHECK(parseCount("0x10") == 16U);
  CHECK_FALSE(parseCount("1.5"));
  CHECK(parseByteSize("512m") == 512U << 20);
  CHECK(parseByteSize("1.5 GiB") == 3U << 29);
  CHECK(parseByteSize("64KB") == 65536U);
  CHECK_FALSE(parseByteSize("-1g"));
  CHECK_FALSE(parseByteSize("99999999999t"));
}

TEST_CASE("sizes and counts are written for people", "[base]") {
  CHECK(humanBytes(1) == "1 byte");
  CHECK(humanBytes(1536) == "1.5 KiB");
  CHECK(humanBytes(312U << 20) == "312 MiB");
  CHECK(countOf(1200, "class", "classes") == "1,200 classes");
}

TEST_CASE("only the star is a wildcard", "[base]") {
  CHECK(matchesWildcard("java.*Map$*[]", "java.util.HashMap$Node[]"));
  CHECK_FALSE(matchesWildcard("java.util.?ashMap", "java.util.HashMap"));
  CHECK_FALSE(matchesWildcard("ab*ba", "aba"));
}

TEST_CASE("a lone surrogate is replaced and a pair is joined", "[base]") {
  CHECK(utf8FromUtf16(std::u16string{u'a', 0xD83D, 0xDE00, 0xD83D, u'b'}) == "a\U0001F600\uFFFDb");
}

}  // namespace jddr
