#pragma once

#include <string>
#include <vector>

#include "jvm/classes.h"

namespace jddr {

/// The classes that a name or a pattern with `*` stands for, as users type it: "java.util.HashMap",
/// "java/util/HashMap" or "[B". If none has that very name: in any letter case, with `.` for `$`,
/// or without its package.
std::vector<const Class*> selectClasses(const Classes& classes, std::string_view pattern);

/// Those classes, and all that extend or implement one of them.
std::vector<const Class*> withSubclasses(const Classes& classes,
                                         const std::vector<const Class*>& selected);

/// Says that no class matches `pattern`, and suggests the nearest name.
std::string noSuchClass(const Classes& classes, std::string_view pattern);

/// By Class::index, as forEachObject() takes it.
std::vector<bool> maskOf(const Classes& classes, const std::vector<const Class*>& selected);

}  // namespace jddr
