#pragma once

#include "jvm/jvm.h"

namespace jddr::hotspot {

std::unique_ptr<Roots> readRoots(const Jvm& jvm, Diagnostics& damage);

}  // namespace jddr::hotspot
