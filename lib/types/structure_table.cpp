#include "types/structure_table.h"

namespace jddr {
namespace {

// Bounds a cycle of supertypes in a damaged table.
constexpr size_t kMaxLineage = 64;

std::optional<uint64_t> ownConstant(const Structure& structure, std::string_view name) {
  for (const StructureConstant& constant : structure.constants)
    if (constant.name == name) return constant.value;
  return std::nullopt;
}

}  // namespace

StructureTable::StructureTable(std::vector<Structure> structures, Classifier classifier)
    : structures_(std::move(structures)), classifier_(std::move(classifier)) {
  indexByName_.reserve(structures_.size());
  for (size_t i = 0; i < structures_.size(); ++i) indexByName_.emplace(structures_[i].name, i);
}

const Structure* StructureTable::find(std::string_view name) const {
  const auto found = indexByName_.find(name);
  return found == indexByName_.end() ? nullptr : &structures_[found->second];
}

std::vector<const Structure*> StructureTable::lineage(const Structure& structure) const {
  std::vector<const Structure*> types{&structure};
  while (types.size() < kMaxLineage && !types.back()->superName.empty()) {
    const Structure* super = find(types.back()->superName);
    if (super == nullptr) break;
    types.push_back(super);
  }
  return types;
}

const StructureField* StructureTable::findField(const Structure& structure,
                                                std::string_view name) const {
  for (const Structure* type : lineage(structure))
    for (const StructureField& field : type->fields)
      if (field.name == name) return &field;
  return nullptr;
}

std::optional<uint64_t> StructureTable::findConstant(const Structure& structure,
                                                     std::string_view name) const {
  for (const Structure* type : lineage(structure))
    if (const auto value = ownConstant(*type, name)) return value;
  return std::nullopt;
}

std::optional<uint64_t> StructureTable::findConstant(std::string_view name) const {
  for (const Structure& structure : structures_)
    if (const auto value = ownConstant(structure, name)) return value;
  return std::nullopt;
}

}  // namespace jddr
