#include "jdk/object_reader.h"

#include <bit>

#include "base/text.h"

namespace jddr {

double JavaValue::floating() const {
  if (type == JavaType::singleFloat) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  return type == JavaType::doubleFloat ? std::bit_cast<double>(bits)
                                       : static_cast<double>(integer());
}

ObjectReader::ObjectReader(const Jvm& jvm)
    : memory_(jvm.memory()), classes_(jvm.classes()), model_(jvm.objects()) {}

JavaValue ObjectReader::decode(JavaType type, const uint8_t* bytes, unsigned size) const {
  uint64_t bits = loadUnsigned(bytes, size, memory_.target().byteOrder);
  if (type == JavaType::reference) {
    if (size == model_.layout().references.bytes) {
      model_.decodeSlots({&bits, 1});
      return {type, bits};
    }
    return {type, model_.decodeHandle(bits)};
  }
  const unsigned width = bytesOf(type, size) * 8;
  const bool isSigned =
      type == JavaType::byte || type == JavaType::shortInteger || type == JavaType::integer;
  return {type, isSigned ? static_cast<uint64_t>(signExtend(bits, width)) : lowBits(bits, width)};
}

JavaValue ObjectReader::read(Address object, const Field& field) const {
  const Address address = field.staticAddress != 0 ? field.staticAddress : object + field.offset;
  return decode(field.type, memory_.bytes(address, field.bytes).data(), field.bytes);
}

std::optional<JavaValue> ObjectReader::field(const Object& object, std::string_view name) const {
  const Field* found = classes_.instanceField(*object.klass, name);
  if (found == nullptr) return std::nullopt;
  return read(object.address, *found);
}

std::optional<JavaValue> ObjectReader::staticField(std::string_view className,
                                                   std::string_view name) const {
  const Class* klass = classes_.find(className);
  const Field* found = klass == nullptr ? nullptr : classes_.staticField(*klass, name);
  if (found == nullptr) return std::nullopt;
  return read(0, *found);
}

std::optional<Object> ObjectReader::follow(const Object& object, std::string_view name) const {
  const auto value = field(object, name);
  if (!value || value->type != JavaType::reference || value->address() == 0) return std::nullopt;
  return at(value->address());
}

std::vector<uint8_t> ObjectReader::arrayBytes(const Object& array, uint64_t offset,
                                              uint64_t size) const {
  if (!array.klass->isArray())
    throw CorruptData(array.address, "an array was expected, not a " + array.klass->name);
  std::vector<AddressRange> chunks;
  model_.arrayData(array, chunks);
  std::vector<uint8_t> data;
  for (const AddressRange& chunk : chunks) {
    const uint64_t skipped = std::min(offset, chunk.size());
    const uint64_t taken = std::min(chunk.size() - skipped, size - data.size());
    offset -= skipped;
    if (taken == 0) continue;
    const Bytes bytes = memory_.bytes(chunk.start + skipped, taken);
    data.insert(data.end(), bytes.begin(), bytes.end());
  }
  if (data.size() != size) throw CorruptData(array.address, "the array's data is incomplete");
  return data;
}

std::vector<JavaValue> ObjectReader::elements(const Object& array, uint64_t first,
                                              uint64_t count) const {
  const JavaType type = array.klass->elementType;
  const unsigned size = bytesOf(type, model_.layout().references.bytes);
  first = std::min<uint64_t>(first, array.length);
  count = std::min(count, array.length - first);
  const std::vector<uint8_t> data = arrayBytes(array, first * size, count * size);
  std::vector<JavaValue> values;
  values.reserve(count);
  for (uint64_t i = 0; i < count; ++i) values.push_back(decode(type, &data[i * size], size));
  return values;
}

ObjectReader::Characters ObjectReader::charactersOf(const Object& string) const {
  const auto array = follow(string, "value");
  if (!array) return {};  // Still under construction.
  if (array->klass->elementType == JavaType::byte) {
    const auto coder = field(string, "coder");
    const unsigned width = coder && coder->integer() == 0 ? 1 : 2;
    return {*array, array->length / width, width};
  }
  // OpenJ9's JDK 8 counts the characters itself, and may pack Latin-1 into the char[].
  const auto count = field(string, "count");
  if (!count) return {*array, array->length, 2};
  auto compact = staticField("java.lang.String", "COMPACT_STRINGS");
  if (!compact) compact = staticField("java.lang.String", "enableCompression");
  const bool packed = compact && compact->integer() != 0 && count->integer() >= 0;
  return {*array, lowBits(count->bits, 31), packed ? 1U : 2U};
}

uint64_t ObjectReader::textLength(const Object& string) const { return charactersOf(string).count; }

DumpText ObjectReader::text(const Object& string, uint64_t maxCharacters) const {
  const auto [array, length, width] = charactersOf(string);
  const uint64_t count = std::min(length, maxCharacters);
  if (count == 0) return {};
  const std::vector<uint8_t> data = arrayBytes(array, 0, count * width);
  std::u16string units(count, u'\0');
  for (uint64_t i = 0; i < count; ++i)
    units[i] =
        static_cast<char16_t>(loadUnsigned(&data[i * width], width, memory_.target().byteOrder));
  return utf8FromUtf16(units);
}

}  // namespace jddr
