#pragma once

#include <vector>

#include "memory/probing.h"
#include "types/context.h"

namespace jddr::hotspot::execution {

/// libjvm's variables, as far as the dump has them. The few that we need and that vmStructs does
/// not name are found there by their values.
std::vector<AddressRange> vmVariables(const Context& context);

using jddr::forEachWord;

}  // namespace jddr::hotspot::execution
