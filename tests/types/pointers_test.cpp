#include "types/pointers.h"

#include "support/catch.h"
#include "support/memory_image.h"

namespace jddr {
namespace {

struct BareContext {
  explicit BareContext(const test::MemoryImage& image) : loaded(image) {}

  test::LoadedImage loaded;
  Context context{loaded.memory, StructureTable({}, nullptr)};
};

test::MemoryImage imageWithPage() {
  test::MemoryImage image(GENERATE(from_range(test::kAllTargets)));
  image.map({0x1000, 0x2000});
  return image;
}

}  // namespace

TEST_CASE("pointers read elements in the target's width and byte order", "[types]") {
  test::MemoryImage image = imageWithPage();
  image.write(0x1002, 0xFFFE, 2);
  image.writeWord(0x1100 + image.target().pointerSize, ~uint64_t{4});
  image.write(0x1200, std::bit_cast<uint32_t>(1.5F), 4);
  image.write(0x1208, std::bit_cast<uint64_t>(-2.25), 8);
  const BareContext bare(image);

  CHECK(U16Pointer(bare.context, 0x1000).at(1).value() == 0xFFFE);
  CHECK(I16Pointer(bare.context, 0x1004).at(-1).value() == -2);
  CHECK(IDATAPointer(bare.context, 0x1100).at(1).value() == -5);
  CHECK(FloatPointer(bare.context, 0x1200).at(0) == 1.5F);
  CHECK(DoublePointer(bare.context, 0x1200).at(1) == -2.25);
  CHECK(BoolPointer(bare.context, 0x1002).at(0));
  CHECK(U16Pointer(bare.context, 0x1000).hexAt(1) == "0xFFFE");
  CHECK_THROWS_AS(U32Pointer(bare.context, 0x1FFE).at(0), CorruptData);
}

TEST_CASE("pointer arithmetic counts elements or bytes, and wraps as the target does", "[types]") {
  const BareContext bare(imageWithPage());
  const unsigned word = bare.context.wordSize();
  const UDATAPointer pointer(bare.context, 0x1000);

  CHECK(pointer.add(3).address() == 0x1000 + 3 * word);
  CHECK(pointer.add(3).sub(3) == pointer);
  CHECK(pointer.addOffset(3).subOffset(1).address() == 0x1002);
  CHECK((pointer - pointer.add(3)).value() == -3);
  CHECK(pointer.addOffset(3).untag() == pointer);
  CHECK(pointer.addOffset(3).allBitsIn(3));
  CHECK(pointer < pointer.add(1));
  CHECK(U8Pointer::cast(pointer).sub(0x1001).address() == lowBits(UINT64_MAX, word * 8));
  CHECK(pointer.sub(0x1000 / word).isNull());

  const U8Pointer last = U8Pointer::cast(bare.context, pointer.asUDATA() - 0x1010);
  CHECK(last.address() == lowBits(~uint64_t{0xF}, word * 8));
  CHECK(last.extent(8).size() == 8);
  CHECK(last.extent(0x20) == AddressRange{last.address(), 0x10});
}

TEST_CASE("recognised structures are listed in order, once each", "[types]") {
  const BareContext bare(imageWithPage());
  for (const char* what : {"the table", "a bitmap", "the table"}) bare.context.noteRecognised(what);

  CHECK(bare.context.recognised() == std::vector<std::string>{"a bitmap", "the table"});
}

TEST_CASE("self-relative pointers count from themselves, and 0 is null", "[types]") {
  test::MemoryImage image = imageWithPage();
  image.write(0x1104, static_cast<uint32_t>(-0x104), 4);
  image.writeWord(0x1200, static_cast<uint64_t>(-0x100));
  const BareContext bare(image);

  CHECK(SelfRelativePointer(bare.context, 0x1100).at(0).isNull());
  CHECK(SelfRelativePointer(bare.context, 0x1100).at(1).address() == 0x1000);
  CHECK(WideSelfRelativePointer(bare.context, 0x1200).at(0).address() == 0x1100);
}

TEST_CASE("compressed references are expanded, and lock words are not", "[types]") {
  test::MemoryImage image(test::kBig64);
  image.map({0x1000, 0x2000});
  image.write(0x1004, 0x10, 4);
  BareContext bare(image);
  bare.context.objectReferences = {.bytes = 4, .base = 0x8'0000'0000, .shift = 3};
  bare.context.classReferences = {.bytes = 4};

  CHECK(ObjectReferencePointer(bare.context, 0x1000).at(0).isNull());
  CHECK(ObjectReferencePointer(bare.context, 0x1000).at(1).address() == 0x8'0000'0080);
  CHECK(ObjectClassReferencePointer(bare.context, 0x1000).at(1).address() == 0x10);
  CHECK(ObjectMonitorReferencePointer(bare.context, 0x1000).at(1).address() == 0x10);
  CHECK(U32Pointer(bare.context, 0x1004).formatFull() == "!u32 0x0000000000001004 = 0x00000010");
}

}  // namespace jddr
