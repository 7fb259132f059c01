#include <bit>

#include "hotspot/vm_structs.h"

namespace jddr::hotspot {
namespace {

std::string_view withoutQualifiers(std::string_view type) {
  for (size_t before = 0; before != type.size();) {
    before = type.size();
    for (const std::string_view prefix : {"const ", "volatile "})
      if (type.starts_with(prefix)) type.remove_prefix(prefix.size());
    for (const std::string_view suffix : {" const", " volatile", " "})
      if (type.ends_with(suffix)) type.remove_suffix(suffix.size());
    if (type.ends_with("*const")) type.remove_suffix(std::string_view("const").size());
  }
  return type;
}

}  // namespace

TypeNames::TypeNames(Scalars scalars, unsigned wordSize)
    : scalars_(std::move(scalars)), wordSize_(wordSize) {
  // The table gives these only a size, or a kind that is too coarse.
  using enum FieldType::Kind;
  for (const auto* name : {"jbyte", "jshort", "jint", "jlong"}) scalars_[name] = signedInteger;
  for (const auto* name : {"jfloat", "jdouble", "float", "double"}) scalars_[name] = floatingPoint;
  for (const auto* name : {"AccessFlags", "markWord"}) scalars_[name] = unsignedInteger;
  for (const auto* name : {"address", "jobject"}) scalars_[name] = pointer;
  for (const auto* name : {"bool", "jboolean"}) scalars_[name] = boolean;
  scalars_["narrowOop"] = objectReference;
  scalars_["narrowKlass"] = classReference;
}

FieldType TypeNames::operator()(const StructureTable& table, std::string_view type) const {
  const std::string_view name = withoutQualifiers(type);
  if (name.ends_with('*')) {
    return {FieldType::Kind::pointer, wordSize_,
            withoutQualifiers(name.substr(0, name.size() - 1))};
  }
  // A few types are listed with their qualifier.
  const Structure* described = table.find(name);
  if (described == nullptr) described = table.find(type);
  if (described == nullptr) return {};
  const auto bytes = static_cast<unsigned>(described->bytes);
  if (const auto scalar = scalars_.find(described->name); scalar != scalars_.end())
    return {scalar->second, bytes, scalar->second == FieldType::Kind::pointer ? "void" : ""};
  const bool isOpaque = described->fields.empty() && described->superName.empty();
  if (isOpaque && bytes <= 8 && std::has_single_bit(bytes))
    return {FieldType::Kind::unsignedInteger, bytes, {}};
  return {FieldType::Kind::embedded, bytes, name};
}

}  // namespace jddr::hotspot
