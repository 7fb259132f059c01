#pragma once

#include "types/structure_table.h"

namespace jddr::test {

/// Asks a table what `struct` would ask it.
inline void tourStructures(const StructureTable& table) {
  for (const Structure& structure : table.all()) {
    for (const StructureField& field : structure.fields) table.classify(field.type);
    table.findField(structure, "absent");
  }
}

}  // namespace jddr::test
