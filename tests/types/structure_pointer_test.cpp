#include "types/structure_pointer.h"

#include "support/catch.h"
#include "support/memory_image.h"

namespace jddr {
namespace {

using NameKind = MemberNames::Kind;

StructureTable sampleStructures() {
  const auto classify = [](const StructureTable&, std::string_view type) -> FieldType {
    if (type == "short") return {FieldType::Kind::signedInteger, 2};
    return {FieldType::Kind::unsignedInteger, 4};
  };
  return {{{"Base", "", 4, {{"_count", "short", 2}}, {{"kLimit", 9}}},
           {"Derived", "Base", 8, {{"_bits", "unsigned", 4, std::nullopt, 3, 4}}},
           {"Universe", "", 0, {{"_global", "unsigned", 0, 0x1100}}}},
          classify};
}

}  // namespace

TEST_CASE("a field is found under any of its names, and read at the dump's width", "[types]") {
  test::MemoryImage image(GENERATE(from_range(test::kAllTargets)));
  image.map({0x1000, 0x2000});
  image.write(0x1002, 0xFFFD, 2);
  image.write(0x1004, 0xD3, 4);
  image.write(0x1100, 77, 4);
  const test::LoadedImage loaded(image);
  const Context context(loaded.memory, sampleStructures());
  static constexpr MemberNames kInherited{NameKind::field, "Renamed Derived", "count _count"};
  static constexpr MemberNames kBits{NameKind::field, "Derived", "_bits"};
  static constexpr MemberNames kMoved{NameKind::field, "Derived", "_global Universe::_global"};
  static constexpr MemberNames kConstant{NameKind::constant, "", "kLimit"};

  CHECK(static_cast<int64_t>(readField(context, 0x1000, kInherited, 8)) == -3);
  CHECK(readField(context, 0x1000, kBits, 4) == 5);
  CHECK(readField(context, 0, kMoved, 4) == 77);
  CHECK(context.bind(kConstant).constant == 9U);
  CHECK_THROWS_AS(readField(context, 0, kBits, 4), CorruptData);
}

TEST_CASE("a missing field is refused by name", "[types]") {
  const test::LoadedImage loaded{test::MemoryImage(test::kLittle64)};
  const Context context(loaded.memory, sampleStructures());
  static constexpr MemberNames kMissing{NameKind::field, "Derived", "_gone _older"};

  CHECK_FALSE(context.bind(kMissing).found());
  CHECK_THROWS_WITH(context.require(kMissing), test::containing("Derived::_gone"));
}

}  // namespace jddr
