#include "generator/manifest.h"

#include "support/catch.h"

namespace jddr::generator {

TEST_CASE("a manifest gives structures, their other names and optional fields", "[generator]") {
  const Manifest manifest = parseManifest(
      "namespace vm\r\n\r\n"
      "structure Region | OldRegion : Space  # renamed\r\n"
      "  optional static U32 count | _count\r\n");

  REQUIRE(manifest.blocks.size() == 1);
  const Block& block = manifest.blocks[0];
  CHECK(block.names == std::vector<std::string>{"Region", "OldRegion"});
  CHECK(block.base == "Space");
  REQUIRE(block.members.size() == 1);
  CHECK(block.members[0].optional);
  CHECK(block.members[0].kind == Member::Kind::staticField);
  CHECK(block.members[0].names == std::vector<std::string>{"count", "_count"});
}

TEST_CASE("a mistake in a manifest is reported with its line", "[generator]") {
  CHECK_THROWS_WITH(parseManifest("namespace vm\nstructure A\n  U32 a b\n"),
                    test::containing("line 3: unexpected 'b'"));
  CHECK_THROWS_WITH(parseManifest("namespace vm\nstructure A\n U8 a\n U8 a\n"),
                    test::containing("line 4: a is listed twice"));
  CHECK_THROWS_WITH(parseManifest("structure A\n"), test::containing("namespace"));
}

TEST_CASE("each field gets a value and an address accessor", "[generator]") {
  const GeneratedCode code = emit(
      parseManifest("namespace vm\nstructure Node\n  Node* next\n  optional U32 age\n"), "node.h");

  CHECK_THAT(code.header, test::containing("NodePointer next() const"));
  CHECK_THAT(code.header, test::containing("nextEA() const"));
  CHECK_THAT(code.header, test::containing("std::optional<U32> age() const"));
}

}  // namespace jddr::generator
