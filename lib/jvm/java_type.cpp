#include "jvm/java_type.h"

#include <algorithm>

#include "base/errors.h"
#include "base/text.h"

namespace jddr {

JavaType typeOfDescriptor(std::string_view descriptor) {
  if (descriptor.starts_with('[')) return JavaType::reference;
  if (descriptor.empty() || std::string_view("ZBCSIJFDL").find(descriptor[0]) == std::string::npos)
    throw CorruptData(0, "'{}' is not a type descriptor", descriptor);
  return static_cast<JavaType>(descriptor[0]);
}

std::string_view nameOf(JavaType type) {
  switch (type) {
    case JavaType::boolean: return "boolean";
    case JavaType::byte: return "byte";
    case JavaType::character: return "char";
    case JavaType::shortInteger: return "short";
    case JavaType::integer: return "int";
    case JavaType::longInteger: return "long";
    case JavaType::singleFloat: return "float";
    case JavaType::doubleFloat: return "double";
    default: return "reference";
  }
}

unsigned bytesOf(JavaType type, unsigned referenceBytes) {
  switch (type) {
    case JavaType::boolean:
    case JavaType::byte: return 1;
    case JavaType::character:
    case JavaType::shortInteger: return 2;
    case JavaType::integer:
    case JavaType::singleFloat: return 4;
    case JavaType::longInteger:
    case JavaType::doubleFloat: return 8;
    default: return referenceBytes;
  }
}

std::string sourceNameOfDescriptor(std::string_view descriptor) {
  const size_t dimensions = std::min(descriptor.find_first_not_of('['), descriptor.size());
  std::string_view element = descriptor.substr(dimensions);
  const JavaType type = typeOfDescriptor(element);
  std::string name(nameOf(type));
  if (type == JavaType::reference) {
    element.remove_prefix(1);
    if (element.ends_with(';')) element.remove_suffix(1);
    name = utf8FromModified(element);
    std::ranges::replace(name, '/', '.');
  }
  for (size_t i = 0; i < dimensions; ++i) name += "[]";
  return name;
}

std::string sourceNameOfClass(std::string_view internalName) {
  if (internalName.starts_with('[')) return sourceNameOfDescriptor(internalName);
  std::string name = utf8FromModified(internalName);
  std::ranges::replace(name, '/', '.');
  return name;
}

std::string utf8FromModified(std::string_view text) {
  // Only these two lead bytes start a sequence that differs from UTF-8.
  if (text.find_first_of("\xC0\xED") == std::string_view::npos) return std::string(text);
  std::u16string units;
  for (size_t i = 0; i < text.size();) {
    const auto lead = static_cast<uint8_t>(text[i++]);
    const int following = lead >= 0xE0 ? 2 : lead >= 0xC0 ? 1 : 0;
    unsigned unit = following == 0 ? lead : lead & (0x3FU >> following);
    for (int taken = 0; taken < following && i < text.size(); ++taken)
      unit = unit << 6 | (static_cast<uint8_t>(text[i++]) & 0x3FU);
    units.push_back(static_cast<char16_t>(unit));
  }
  return utf8FromUtf16(units);
}

}  // namespace jddr
