#pragma once

#include "jvm/classes.h"
#include "structures/openj9/core.h"

namespace jddr::openj9 {

/// The class's own fields: declared, static and hidden. The VM keeps no offsets, so they are worked
/// out again. Throws CorruptData if they disagree with the class's size or its reference map.
std::vector<Field> layOutFields(J9JavaVMPointer vm, J9ClassPointer ramClass);

/// Where an instance has references, from the collector's own map. Inherited ones too.
std::vector<uint32_t> referenceOffsets(J9ClassPointer ramClass);

/// Where an instance has its lock word, if it has one.
std::optional<uint32_t> lockOffsetOf(J9ClassPointer ramClass);

}  // namespace jddr::openj9
