#include "openj9/bootstrap/bootstrap.h"
#include "support/catch.h"
#include "support/openj9/described_image.h"

namespace jddr::openj9 {
namespace {

Bytes bytesOfBlob(const std::string& blob) {
  return {reinterpret_cast<const uint8_t*>(blob.data()), blob.size()};
}

std::string sampleBlob(const Target& target) {
  test::DescribedImage image(target);
  image.define("Base", "U8 tag; UDATA size");
  image.define("Derived", "U32:3 low; U32:20 middle; U32:12 spilled", "Base");
  image.defineConstants("Derived", {{"BIG", 0x1122334455667788}});
  return image.blob();
}

TEST_CASE("a blob gives structures, fields and constants on every target", "[openj9][blob]") {
  const Target target = GENERATE(from_range(test::kAllTargets));
  const std::string blob = sampleBlob(target);
  const auto structures = parseBlob(bytesOfBlob(blob), target);

  REQUIRE(structures.size() == 2);
  CHECK(structures[0].superName.empty());
  CHECK(structures[0].fields[1].name == "size");
  CHECK(structures[0].fields[1].offset == target.pointerSize);
  CHECK(structures[1].superName == "Base");
  CHECK(structures[1].constants[0].value == 0x1122334455667788);
}

TEST_CASE("bit fields fill a cell from the end that the blob names", "[openj9][blob]") {
  const Target target = GENERATE(test::kLittle64, test::kBig64);
  const bool little = target.byteOrder == std::endian::little;
  const std::string blob = sampleBlob(target);
  const auto fields = parseBlob(bytesOfBlob(blob), target)[1].fields;

  CHECK(fields[1].offset == 16);
  CHECK(fields[1].bitWidth == 20);
  CHECK(fields[1].bitShift == (little ? 3 : 9));
  CHECK(fields[2].offset == 20);
  CHECK(fields[2].bitShift == (little ? 0 : 20));
}

TEST_CASE("a blob that is cut short or is for another machine is refused", "[openj9][blob]") {
  const std::string blob = sampleBlob(test::kLittle64);
  for (size_t size = 0; size < blob.size(); ++size)
    CHECK_THROWS_AS(parseBlob(bytesOfBlob(blob).first(size), test::kLittle64), CorruptData);
  CHECK_THROWS_WITH(parseBlob(bytesOfBlob(blob), test::kBig64), test::containing("byte order"));
  CHECK_THROWS_WITH(parseBlob(bytesOfBlob(blob), test::kLittle32), test::containing("64-bit"));
}

TEST_CASE("type strings are classified in the spellings of old and new blobs", "[openj9][blob]") {
  using enum FieldType::Kind;
  const StructureTable known(
      {{"J9Class", "", 64, {{"a", "U8"}}}, {"Outer__Kind", "", 4, {}, {{"A", 1}}}}, {});
  const auto [text, kind, bytes, target] =
      GENERATE(table<std::string, FieldType::Kind, unsigned, std::string>({
          {"volatile U_32", unsignedInteger, 4, ""},
          {"I32:17", signedInteger, 4, ""},
          {"uintptr_t", unsignedInteger, 8, ""},
          {"const struct J9Class* volatile", pointer, 8, "J9Class"},
          {"class J9Class", embedded, 64, "J9Class"},
          {"enum Outer::Kind", enumeration, 4, "Outer__Kind"},
          {"J9SRP(J9UTF8)", selfRelativePointer, 4, "J9UTF8"},
          {"J9WSRP", selfRelativePointer, 8, "void"},
          {"fj9object_t", objectReference, 4, "J9Object"},
          {"U8[]", array, 0, "U8"},
          {"sigset_t", unknown, 0, "sigset_t"},
      }));
  const FieldType type = classifyType(known, text, 8, 4);
  CHECK(type.kind == kind);
  CHECK(type.bytes == bytes);
  CHECK(type.target == target);
}

}  // namespace
}  // namespace jddr::openj9
