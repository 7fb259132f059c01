#pragma once

#include "base/target.h"
#include "types/structure_table.h"

namespace jddr::openj9 {

/// The structures of a DDR blob, whose names are views of `blob`. It may go on past the blob's
/// end. Throws CorruptData, with an offset into the blob, if it is damaged or for another machine.
std::vector<Structure> parseBlob(Bytes blob, const Target& target);

}  // namespace jddr::openj9
