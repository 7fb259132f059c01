#pragma once

#include "jvm/jvm.h"

namespace jddr::openj9 {

VmInfo readVmInfo(const Jvm& jvm, Diagnostics& damage);

/// The VM's options in the order that it read them, then what the collector made of them.
std::vector<VmFlag> readFlags(const Jvm& jvm, Diagnostics& damage);

}  // namespace jddr::openj9
