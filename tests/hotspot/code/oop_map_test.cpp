#include <utility>

#include "hotspot/code/code_cache.h"
#include "support/catch.h"
#include "support/memory_image.h"

namespace jddr::hotspot::execution {
namespace {

constexpr Address kMappedCode = 0x4000;

std::vector<Structure> oopMapStructures(Address stack0) {
  return {{"ImmutableOopMapSet", "", 8, {{"_count", "int", 0}}},
          {"ImmutableOopMapPair", "", 8, {{"_pc_offset", "int", 0}, {"_oopmap_offset", "int", 4}}},
          {"ImmutableOopMap", "", 4, {{"_count", "int", 0}}},
          {"VMRegImpl", "", 1, {{"stack0", "VMReg", 0, stack0}}},
          {"ConcreteRegisterImpl", "", 1, {}, {{"number_of_registers", 17}}},
          {"OopMapValue",
           "",
           4,
           {},
           {{"type_mask_in_place", 3},
            {"register_shift", 2},
            {"oop_value", 0},
            {"narrowoop_value", 1},
            {"callee_saved_value", 2},
            {"derived_oop_value", 3}}}};
}

TEST_CASE("an oop map tells registers from stack slots", "[hotspot][code]") {
  test::MemoryImage image(GENERATE(test::kLittle32, test::kLittle64, test::kBig64));
  const Address stack0 = image.allocate(8);
  image.writeWord(stack0, GENERATE(24U, 0x7f00'1000U));  // A number, or since JDK 20 a pointer.
  const Address set = image.allocate(64);
  Address next = set;
  // Two maps: an empty one at pc 0x10, and one of four values at pc 0x30.
  for (const unsigned value : {2U, 0U, 0x10U, 0U, 0x30U, 4U, 0U, 4U})
    image.write(std::exchange(next, next + 4), value, 4);
  for (const int byte : {10 << 2, 27 << 2 | 1, 28 << 2 | 3, 10, 30 << 2 | 2, 6})
    image.write(next++, static_cast<uint64_t>(byte), 1);
  const test::LoadedImage loaded(image);
  const Context context(
      loaded.memory,
      StructureTable(oopMapStructures(stack0), [](const auto&, auto) { return FieldType(); }));
  const CodeBlob blob{.code = {kMappedCode, kMappedCode + 0x100}, .oopMaps = set};

  const auto map = findOopMap(context, blob, kMappedCode + 0x30);

  REQUIRE(map);
  REQUIRE(map->references.size() == 2);
  CHECK(map->references[0].place == Place{true, 10});
  CHECK_FALSE(map->references[0].narrow);
  CHECK(map->references[1].place == Place{false, 12});
  CHECK(map->references[1].narrow);
  REQUIRE(map->savedRegisters.size() == 1);
  CHECK(map->savedRegisters[0].number == 6);
  CHECK(map->savedRegisters[0].place == Place{false, 24});
  CHECK(findOopMap(context, blob, kMappedCode + 0x10)->references.empty());
  CHECK_FALSE(findOopMap(context, blob, kMappedCode + 0x20));
  CHECK_FALSE(findOopMap(context, blob, kMappedCode + 0x40));
}

}  // namespace
}  // namespace jddr::hotspot::execution
