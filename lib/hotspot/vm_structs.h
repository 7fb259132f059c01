#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <unordered_map>

#include "memory/address_space.h"
#include "types/structure_table.h"

namespace jddr::hotspot {

/// The address of one of the VM's exported variables, such as gHotSpotVMStructs.
using ExportLookup = std::function<std::optional<Address>(std::string_view name)>;

/// The export by which a module is known to hold a HotSpot VM.
constexpr std::string_view kStructsExport = "gHotSpotVMStructs";

/// Reads the tables of runtime/vmStructs.cpp. The constant `A::b` becomes `b` of the structure
/// `A`; those with no scope belong to the structure `Constants`. Throws CorruptData.
StructureTable readVmStructs(const AddressSpace& memory, const ExportLookup& findExport);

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
