#include "hotspot/objects/shape_index.h"

#include "support/catch.h"

namespace jddr::hotspot {

TEST_CASE("only a class's own word finds its shape, whether it lies near or far",
          "[hotspot][objects]") {
  const std::vector<uint64_t> words = {0x1000, 0x1200,           0x1288,
                                       0x9000, 0x7F00'0000'1000, 0x7F00'0000'1200};
  std::vector<ShapeIndex::Entry> entries;
  for (uint32_t i = 0; i < words.size(); ++i) {
    Shape& shape = entries.emplace_back(ShapeIndex::Entry{words[i], {}}).shape;
    shape.bytes = 16;
    shape.classIndex = i & Shape::kMaxValue;
  }
  const ShapeIndex index(entries);

  for (uint32_t i = 0; i < words.size(); ++i) {
    REQUIRE(index.find(words[i]) != nullptr);
    CHECK(uint32_t{index.find(words[i])->classIndex} == i);
    for (const uint64_t other : {words[i] + 8, words[i] - 8, words[i] + 0x100, uint64_t{0}})
      CHECK(index.find(other) == nullptr);
  }
  CHECK(ShapeIndex().find(0x1000) == nullptr);
}

}  // namespace jddr::hotspot
