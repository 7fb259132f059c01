#pragma once

#include <optional>

#include "types/structure_table.h"

namespace jddr::openj9 {

/// The size and sign of a C or J9 scalar type, such as "U_32", "const UDATA" or "jlong".
std::optional<FieldType> scalarType(std::string_view type, unsigned wordBytes);

/// What a type string of the DDR blob means. Slots are `slotBytes` wide, or 0 if that is unknown.
FieldType classifyType(const StructureTable& table, std::string_view type, unsigned wordBytes,
                       unsigned slotBytes);

/// "U32:3" gives 3. Anything that is no bit field gives 0.
unsigned bitWidthOf(std::string_view type);

}  // namespace jddr::openj9
