#pragma once

#include "jvm/jvm.h"

namespace jddr::hotspot {

VmInfo readVmInfo(const Jvm& jvm, Diagnostics& damage);

}  // namespace jddr::hotspot
