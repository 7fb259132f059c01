#pragma once

#include <functional>
#include <optional>
#include <string_view>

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

}  // namespace jddr::hotspot
