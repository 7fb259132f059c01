#pragma once

#include <functional>
#include <optional>

#include "structures/openj9/core.h"

namespace jddr::openj9 {

/// Visits the fields, static or not, in the class file's order.
void forEachRomField(J9ROMClassPointer romClass,
                     const std::function<void(J9ROMFieldShapePointer)>& visit);

/// The part that a J9_ROMCLASS_OPTINFO_* bit stands for, or null if the class has none.
VoidPointer optionalInfo(J9ROMClassPointer romClass, uint64_t bit);

/// Empty if the class was compiled without it.
std::string_view sourceFileOf(J9ROMClassPointer romClass);

/// The ROM method lies just before its bytecodes.
J9ROMMethodPointer romMethodOf(J9MethodPointer method);

}  // namespace jddr::openj9
