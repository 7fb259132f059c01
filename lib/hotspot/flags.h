#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "jvm/jvm.h"

namespace jddr::hotspot {

/// Every -XX option, in the VM's order.
std::vector<VmFlag> readFlags(const Jvm& jvm, Diagnostics& damage);

/// A boolean or integer option; nothing if this VM has none of that name. It searches the VM's
/// table, so keep the result.
std::optional<uint64_t> flagValue(const Context& context, std::string_view name);

/// Where the VM keeps an option's value; empty if it has none of that name.
AddressRange placeOfFlag(const Context& context, std::string_view name);

inline bool flagIsOn(const Context& context, std::string_view name) {
  return flagValue(context, name).value_or(0) != 0;
}

}  // namespace jddr::hotspot
