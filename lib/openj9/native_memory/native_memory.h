#pragma once

#include "jvm/jvm.h"

namespace jddr::openj9 {

NativeMemory readNativeMemory(const Jvm& jvm, Diagnostics& damage);

}  // namespace jddr::openj9
