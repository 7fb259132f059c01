#include <algorithm>
#include <array>
#include <charconv>
#include <string>

#include "openj9/bootstrap/bootstrap.h"

namespace jddr::openj9 {
namespace {

using Kind = FieldType::Kind;

struct ScalarSpellings {
  Kind kind;
  unsigned bytes;  ///< 0 for a word.
  std::array<std::string_view, 6> names;
};

constexpr std::array<ScalarSpellings, 14> kScalars{{
    {Kind::unsignedInteger, 0, {"UDATA", "uintptr_t", "size_t", "long unsigned int"}},
    {Kind::signedInteger, 0, {"IDATA", "intptr_t", "long int"}},
    {Kind::unsignedInteger, 1, {"U8", "U_8", "uint8_t", "char", "unsigned char", "jboolean"}},
    {Kind::unsignedInteger, 2, {"U16", "U_16", "uint16_t", "short unsigned int", "jchar"}},
    {Kind::unsignedInteger, 4, {"U32", "U_32", "uint32_t", "unsigned int", "BOOLEAN"}},
    {Kind::unsignedInteger, 8, {"U64", "U_64", "uint64_t", "long long unsigned int"}},
    {Kind::signedInteger, 1, {"I8", "I_8", "int8_t", "signed char", "jbyte"}},
    {Kind::signedInteger, 2, {"I16", "I_16", "int16_t", "short int", "jshort"}},
    {Kind::signedInteger, 4, {"I32", "I_32", "int32_t", "int", "jint"}},
    {Kind::signedInteger, 8, {"I64", "I_64", "int64_t", "long long int", "jlong", "jlocation"}},
    {Kind::floatingPoint, 4, {"float", "jfloat"}},
    {Kind::floatingPoint, 8, {"double", "jdouble"}},
    {Kind::boolean, 1, {"bool"}},
    {Kind::pointer, 0, {"jobject", "jclass", "jthread", "jarray", "jmethodID", "jfieldID"}},
}};

/// Without qualifiers, keywords and a bit field's width.
std::string_view bareType(std::string_view type) {
  if (bitWidthOf(type) != 0) type = type.substr(0, type.rfind(':'));
  for (size_t before = 0; before != type.size();) {
    before = type.size();
    for (const std::string_view word :
         {"const ", "volatile ", "struct ", "class ", "enum ", "union ", " "})
      if (type.starts_with(word)) type.remove_prefix(word.size());
    for (const std::string_view word : {" const", " volatile", " "})
      if (type.ends_with(word)) type.remove_suffix(word.size());
  }
  return type;
}

/// A type string has Outer::Inner, or Outer$Inner, where the structure is named Outer__Inner.
const Structure* structureNamed(const StructureTable& table, std::string_view type) {
  if (const Structure* structure = table.find(type)) return structure;
  std::string name;
  for (const char letter : type)
    name += letter == ':' ? "_" : letter == '$' ? "__" : std::string{letter};
  return table.find(name);
}

std::string_view targetName(const StructureTable& table, std::string_view type) {
  const Structure* structure = structureNamed(table, bareType(type));
  return structure != nullptr ? structure->name : bareType(type);
}

/// The T of "J9SRP(T)".
std::string_view selfRelativeTarget(const StructureTable& table, std::string_view type) {
  const size_t open = type.find('(');
  if (open == std::string_view::npos || !type.ends_with(')')) return "void";
  return targetName(table, type.substr(open + 1, type.size() - open - 2));
}

}  // namespace

unsigned bitWidthOf(std::string_view type) {
  const size_t colon = type.rfind(':');
  if (colon == std::string_view::npos || colon == 0 || type[colon - 1] == ':') return 0;
  const size_t digits = std::min(type.find_first_not_of(' ', colon + 1), type.size());
  unsigned width = 0;
  std::from_chars(type.data() + digits, type.data() + type.size(), width);
  return width;
}

std::optional<FieldType> scalarType(std::string_view type, unsigned wordBytes) {
  type = bareType(type);
  for (const ScalarSpellings& scalar : kScalars)
    if (!type.empty() && std::ranges::find(scalar.names, type) != scalar.names.end())
      return FieldType{scalar.kind, scalar.bytes == 0 ? wordBytes : scalar.bytes,
                       scalar.kind == Kind::pointer ? "void" : ""};
  return std::nullopt;
}

FieldType classifyType(const StructureTable& table, std::string_view type, unsigned wordBytes,
                       unsigned slotBytes) {
  type = bareType(type);
  if (type.ends_with(']'))
    return {Kind::array, 0, targetName(table, type.substr(0, type.rfind('[')))};
  if (type.ends_with('*'))
    return {Kind::pointer, wordBytes, targetName(table, type.substr(0, type.size() - 1))};
  if (const auto scalar = scalarType(type, wordBytes)) return *scalar;
  if (type == "J9SRP" || type.starts_with("J9SRP("))
    return {Kind::selfRelativePointer, 4, selfRelativeTarget(table, type)};
  if (type == "J9WSRP" || type.starts_with("J9WSRP("))
    return {Kind::selfRelativePointer, wordBytes, selfRelativeTarget(table, type)};
  if (type == "j9object_t") return {Kind::pointer, wordBytes, "J9Object"};
  if (type == "fj9object_t") return {Kind::objectReference, slotBytes, "J9Object"};
  if (type == "j9objectclass_t") return {Kind::classReference, slotBytes, "J9Class"};
  if (type == "j9objectmonitor_t") return {Kind::monitorReference, slotBytes, "J9ObjectMonitor"};
  const Structure* structure = structureNamed(table, type);
  if (structure == nullptr) return {.target = type};
  const bool isEnum =
      structure->fields.empty() && structure->superName.empty() && !structure->constants.empty();
  return {isEnum ? Kind::enumeration : Kind::embedded, static_cast<unsigned>(structure->bytes),
          structure->name};
}

}  // namespace jddr::openj9
