#pragma once

#include <string>
#include <vector>

#include "jvm/jvm.h"

namespace jddr {

enum class GroupBy { klass, package, loader };

/// "class", "package", "loader".
std::string_view nameOf(GroupBy by);

/// The name of each class's group, by Class::index. An array is in its element's package.
std::vector<std::string> groupNamesOf(const Jvm& jvm, GroupBy by, Diagnostics& diagnostics);

}  // namespace jddr
