#pragma once

#include <string_view>
#include <unordered_map>

#include "types/structure_table.h"

namespace jddr::hotspot {

/// Says what the C++ type names in vmStructs mean. It is a StructureTable::Classifier.
class TypeNames {
 public:
  /// The types that the VM's table marks as integers or oops.
  using Scalars = std::unordered_map<std::string_view, FieldType::Kind>;

  TypeNames(Scalars scalars, unsigned wordSize);

  FieldType operator()(const StructureTable& table, std::string_view type) const;

 private:
  Scalars scalars_;
  unsigned wordSize_;
};

}  // namespace jddr::hotspot
