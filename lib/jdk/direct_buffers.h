#pragma once

#include "jvm/jvm.h"

namespace jddr {

/// The native memory behind all direct ByteBuffers, as the JDK counts it. Throws CorruptData.
uint64_t directBufferBytes(const Jvm& jvm);

}  // namespace jddr
