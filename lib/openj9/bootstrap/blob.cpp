#include <fmt/format.h>

#include "base/errors.h"
#include "openj9/bootstrap/bootstrap.h"

namespace jddr::openj9 {
namespace {

// The format is that of OMR's ddr/lib/ddr-blobgen/java/genBinaryBlob.cpp.
constexpr uint32_t kBlobVersion = 1;
constexpr uint32_t kNoString = 0xFFFFFFFF;
constexpr uint8_t kBitsFromHighEnd = 2;
constexpr size_t kStructureRecordBytes = 20;
constexpr size_t kMemberRecordBytes = 12;

class BlobParser {
 public:
  BlobParser(Bytes blob, const Target& target) : blob_(blob), target_(target) {}

  std::vector<Structure> parse() {
    const uint32_t count = readHeader();
    std::vector<Structure> structures;
    structures.reserve(count);
    while (structures.size() < count) structures.push_back(readStructure());
    return structures;
  }

 private:
  /// Returns the number of structures.
  uint32_t readHeader() {
    const auto version = take<uint32_t>();
    if (version == byteSwap(kBlobVersion)) fail("it is for the other byte order");
    if (version != kBlobVersion) fail("it does not start like a DDR blob of version 1");
    take<uint8_t>();  // sizeof(bool)
    if (const auto wordBytes = take<uint8_t>(); wordBytes != target_.pointerSize)
      fail(fmt::format("it is for a {}-bit VM", wordBytes * 8));
    bitsFromHighEnd_ = take<uint8_t>() == kBitsFromHighEnd;
    take<uint8_t>();
    const uint64_t structureBytes = take<uint32_t>();
    const uint64_t stringBytes = take<uint32_t>();
    const auto count = take<uint32_t>();
    require(structureBytes + stringBytes);
    strings_ = blob_.subspan(next_ + structureBytes, stringBytes);
    blob_ = blob_.first(next_ + structureBytes);
    require(uint64_t{count} * kStructureRecordBytes);
    return count;
  }

  Structure readStructure() {
    Structure structure{.name = takeString(), .superName = takeString(), .bytes = take<uint32_t>()};
    const uint64_t fieldCount = take<uint32_t>();
    const uint64_t constantCount = take<uint32_t>();
    require((fieldCount + constantCount) * kMemberRecordBytes);
    structure.fields.resize(fieldCount);
    structure.constants.resize(constantCount);
    uint64_t nextBit = 0;
    for (StructureField& field : structure.fields) {
      field = {.name = takeString(), .type = takeString(), .offset = take<uint32_t>()};
      if (const unsigned width = bitWidthOf(field.type)) placeBits(field, width, nextBit);
    }
    for (StructureConstant& constant : structure.constants)
      constant = {takeString(), take<uint64_t>()};
    return structure;
  }

  /// The blob gives no bit positions: each bit field follows the last one in its cell.
  void placeBits(StructureField& field, unsigned width, uint64_t& nextBit) const {
    const auto scalar = scalarType(field.type, target_.pointerSize);
    const uint64_t cellBits = scalar ? scalar->bytes * 8 : 32;
    if (width > cellBits) return;
    nextBit = std::max(nextBit, field.offset * 8);
    if (nextBit % cellBits + width > cellBits) nextBit = alignUp(nextBit, cellBits);
    const uint64_t position = nextBit % cellBits;
    field.offset = (nextBit - position) / 8;
    field.bitWidth = static_cast<uint8_t>(width);
    field.bitShift =
        static_cast<uint8_t>(bitsFromHighEnd_ ? cellBits - position - width : position);
    nextBit += width;
  }

  std::string_view takeString() {
    const uint64_t offset = take<uint32_t>();
    if (offset == kNoString) return {};
    if (offset + 2 > strings_.size()) fail("a name starts outside its string table");
    const size_t length = load<uint16_t>(&strings_[offset], target_.byteOrder);
    if (offset + 2 + length > strings_.size()) fail("a name ends outside its string table");
    return {reinterpret_cast<const char*>(strings_.data()) + offset + 2, length};
  }

  template <std::integral T>
  T take() {
    require(sizeof(T));
    next_ += sizeof(T);
    return load<T>(&blob_[next_ - sizeof(T)], target_.byteOrder);
  }

  void require(uint64_t bytes) const {
    if (bytes > blob_.size() - next_) fail("it is cut short");
  }

  [[noreturn]] void fail(const std::string& cause) const { throw CorruptData(next_, cause); }

  Bytes blob_;
  Bytes strings_;
  Target target_;
  size_t next_ = 0;
  bool bitsFromHighEnd_ = false;
};

}  // namespace

std::vector<Structure> parseBlob(Bytes blob, const Target& target) {
  return BlobParser(blob, target).parse();
}

}  // namespace jddr::openj9
