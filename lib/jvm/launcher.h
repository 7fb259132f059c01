#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace jddr {

/// What the user typed, told from the VM's options where an older launcher has not recorded it.
std::string commandLineOfOpenJ9(const std::vector<std::string_view>& options);

}  // namespace jddr
