#include "hotspot/code/method.h"
#include "support/catch.h"
#include "support/memory_image.h"

namespace jddr::hotspot::execution {
namespace {

std::optional<int> lineIn(const std::vector<uint8_t>& table, unsigned bci) {
  test::MemoryImage image(test::kLittle64);
  const Address start = image.allocateText(std::string(table.begin(), table.end()));
  const test::LoadedImage loaded(image);
  const Context context(loaded.memory, StructureTable({}, {}));
  return findLine(CompressedStream(context, start, table.size()), bci);
}

TEST_CASE("a bytecode has the line of the last pair at or before it", "[hotspot][code]") {
  // (0, 40) behind an escape, then the short steps to (4, 41) and (9, 43).
  const std::vector<uint8_t> table = {0xff, 0, 80, 4 << 3 | 1, 5 << 3 | 2, 0};
  CHECK(lineIn(table, 0) == 40);
  CHECK(lineIn(table, 3) == 40);
  CHECK(lineIn(table, 4) == 41);
  CHECK(lineIn(table, 500) == 43);
}

TEST_CASE("the pairs of a line table may go backwards", "[hotspot][code]") {
  // (10, 20), then (2, 17).
  const std::vector<uint8_t> table = {0xff, 20, 40, 0xff, 15, 5, 0};
  CHECK(lineIn(table, 1) == std::nullopt);
  CHECK(lineIn(table, 5) == 17);
  CHECK(lineIn(table, 11) == 20);
}

TEST_CASE("a line table with no end is damage", "[hotspot][code]") {
  CHECK_THROWS_AS(lineIn({1 << 3 | 1, 1 << 3 | 1}, 50), CorruptData);
}

}  // namespace
}  // namespace jddr::hotspot::execution
