#include "jdk/object_reader.h"

#include <bit>

#include "base/text.h"

namespace jddr {
namespace {

// Of a String, or of a string builder.
constexpr JavaField kCharacters{{}, "value"}, kCoder{{}, "coder"}, kCharacterCount{{}, "count"};
constexpr OptionalJavaField kFirstCharacter{{{}, "offset"}};  // Until 7u6, strings shared arrays.
constexpr OptionalJavaField kAndroidClass{{{}, "shadow$_klass_"}};
constexpr JavaField kPacksLatin1{"java.lang.String", "COMPACT_STRINGS", "enableCompression"};

}  // namespace

double JavaValue::floating() const {
  if (type == JavaType::singleFloat) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  return type == JavaType::doubleFloat ? std::bit_cast<double>(bits)
                                       : static_cast<double>(integer());
}

ObjectReader::ObjectReader(const Jvm& jvm)
    : jvm_(jvm), classes_(jvm.classes()), model_(jvm.objects()), form_(jvm.storedForm()) {}

JavaValue ObjectReader::decode(JavaType type, const uint8_t* bytes, unsigned size) const {
  uint64_t bits = loadUnsigned(bytes, size, form_.byteOrder);
  if (type == JavaType::reference) {
    if (size == form_.referenceBytes) {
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
  const Bytes bytes = field.staticAddress != 0 ? jvm_.heapBytes(field.staticAddress, 0, field.bytes)
                                               : jvm_.heapBytes(object, field.offset, field.bytes);
  return decode(field.type, bytes.data(), field.bytes);
}

JavaValue ObjectReader::get(const Object& object, const JavaField& field) const {
  return read(object.address, fieldOf(classes_, *object.klass, field));
}

std::optional<JavaValue> ObjectReader::get(const Object& object,
                                           const OptionalJavaField& field) const {
  const Field* found = fieldOf(classes_, *object.klass, field);
  return found == nullptr ? std::nullopt : std::optional(read(object.address, *found));
}

std::optional<JavaValue> ObjectReader::getStatic(const JavaField& field) const {
  const Class* owner = findJdkClass(classes_, field.owner);
  return owner == nullptr ? std::nullopt : std::optional(get({.klass = owner}, field));
}

std::optional<JavaValue> ObjectReader::getStatic(const OptionalJavaField& field) const {
  const Class* owner = findJdkClass(classes_, field.field.owner);
  return owner == nullptr ? std::nullopt : get({.klass = owner}, field);
}

std::optional<Object> ObjectReader::follow(const Object& object, const JavaField& field) const {
  return targetOf(get(object, field));
}

std::optional<Object> ObjectReader::targetOf(const JavaValue& value) const {
  if (value.type != JavaType::reference || value.address() == 0) return std::nullopt;
  return at(value.address());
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
  return targetOf(field(object, name).value_or(JavaValue()));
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
    const Bytes bytes = jvm_.heapBytes(chunk.start, skipped, taken);
    data.insert(data.end(), bytes.begin(), bytes.end());
  }
  if (data.size() != size) throw CorruptData(array.address, "the array's data is incomplete");
  return data;
}

std::vector<JavaValue> ObjectReader::elements(const Object& array, uint64_t first,
                                              uint64_t count) const {
  const JavaType type = array.klass->elementType;
  const unsigned size = bytesOf(type, form_.referenceBytes);
  first = std::min<uint64_t>(first, array.length);
  count = std::min(count, array.length - first);
  const std::vector<uint8_t> data = arrayBytes(array, first * size, count * size);
  std::vector<JavaValue> values;
  values.reserve(count);
  for (uint64_t i = 0; i < count; ++i) values.push_back(decode(type, &data[i * size], size));
  return values;
}

StringFields stringFieldsOf(const Classes& classes, const Class& klass) {
  const Field& value = fieldOf(classes, klass, kCharacters);
  if (value.descriptor == "[B") return {value, &fieldOf(classes, klass, kCoder)};
  // ART's strings hold their characters themselves, and its heap dumps make up an array for them.
  if (klass.name == kPacksLatin1.owner && fieldOf(classes, klass, kAndroidClass) != nullptr)
    return {value, nullptr};
  // In JDK 8 a builder counts its characters. So does OpenJ9's String, which may pack them.
  const bool counts = klass.name != kPacksLatin1.owner ||
                      fieldOf(classes, klass, OptionalJavaField{kPacksLatin1}) != nullptr ||
                      fieldOf(classes, klass, OptionalJavaField{kCharacterCount}) != nullptr;
  return {value, counts ? &fieldOf(classes, klass, kCharacterCount) : nullptr};
}

ObjectReader::Characters ObjectReader::charactersOf(const Object& string) const {
  // Early updates of JDK 8 keep a thread's name in a char[].
  if (string.klass->elementType == JavaType::character) return {string, string.length, 2};
  const auto [value, coding] = stringFieldsOf(classes_, *string.klass);
  const auto array = targetOf(read(string.address, value));
  if (!array) return {};  // Still under construction.
  if (coding == nullptr)
    return {*array, array->length, array->klass->elementType == JavaType::byte ? 1U : 2U};
  const JavaValue code = read(string.address, *coding);
  if (coding->name == kCoder.name) {
    const unsigned width = code.integer() == 0 ? 1 : 2;
    return {*array, array->length / width, width};
  }
  const Class* plain = findJdkClass(classes_, kPacksLatin1.owner);
  if (plain != nullptr && fieldOf(classes_, *plain, kFirstCharacter) != nullptr)
    return {*array, lowBits(code.bits, 31), 2,
            lowBits(get(string, kFirstCharacter).value_or(JavaValue()).bits, 31)};
  const bool packed = plain != nullptr && stringFieldsOf(classes_, *plain).coding != nullptr &&
                      get({.klass = plain}, kPacksLatin1).bits != 0 && code.integer() >= 0;
  return {*array, lowBits(code.bits, 31), packed ? 1U : 2U};
}

std::optional<DumpText> ObjectReader::textOfArray(const Object& array, uint64_t maxElements) const {
  if (array.klass->elementType == JavaType::character) return text(array, maxElements);
  if (array.klass->elementType != JavaType::byte) return std::nullopt;
  const std::vector<uint8_t> bytes =
      arrayBytes(array, 0, std::min<uint64_t>(array.length, maxElements));
  return std::string(bytes.begin(), bytes.end());
}

uint64_t ObjectReader::textLength(const Object& string) const { return charactersOf(string).count; }

DumpText ObjectReader::text(const Object& string, uint64_t maxCharacters) const {
  const auto [array, length, width, first] = charactersOf(string);
  const uint64_t count = std::min(length, maxCharacters);
  if (count == 0) return {};
  const std::vector<uint8_t> data = arrayBytes(array, first * width, count * width);
  const std::endian order =
      array.klass->elementType == JavaType::byte ? form_.textOrder : form_.byteOrder;
  std::u16string units(count, u'\0');
  for (uint64_t i = 0; i < count; ++i)
    units[i] = static_cast<char16_t>(loadUnsigned(&data[i * width], width, order));
  return utf8FromUtf16(units);
}

}  // namespace jddr
