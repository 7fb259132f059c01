#pragma once

#include <vector>

#include "base/diagnostics.h"
#include "structures/hotspot/vm.h"

namespace jddr::hotspot {

/// The VM's list of Java threads, as far as it can be read.
std::vector<JavaThreadPointer> javaThreads(const Context& context, Diagnostics& damage);

}  // namespace jddr::hotspot
