#include "jvm/shape_index.h"

#include "support/catch.h"

namespace jddr {
namespace {

struct SmallShape {
  uint16_t bytes = 0;
  uint8_t lowKeyBits = 0;
  uint32_t classIndex = 0;
};
using Index = ShapeIndex<SmallShape>;

TEST_CASE("only a class's own word finds its shape, whether it lies near or far", "[jvm]") {
  const std::vector<uint64_t> words = {0x1000, 0x1200,           0x1288,
                                       0x9000, 0x7F00'0000'1000, 0x7F00'0000'1200};
  std::vector<Index::Entry> entries;
  for (uint32_t i = 0; i < words.size(); ++i)
    entries.push_back({words[i], {.bytes = 16, .classIndex = i}});
  const Index index(entries);

  for (uint32_t i = 0; i < words.size(); ++i) {
    REQUIRE(index.find(words[i]) != nullptr);
    CHECK(index.find(words[i])->classIndex == i);
    for (const uint64_t other : {words[i] + 8, words[i] - 8, words[i] + 0x100, uint64_t{0}})
      CHECK(index.find(other) == nullptr);
  }
  CHECK(Index().find(0x1000) == nullptr);
}

}  // namespace
}  // namespace jddr
