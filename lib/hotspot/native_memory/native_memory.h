#pragma once

#include "jvm/jvm.h"

namespace jddr::hotspot {

NativeMemory readNativeMemory(const Jvm& jvm, Diagnostics& damage);

}  // namespace jddr::hotspot
