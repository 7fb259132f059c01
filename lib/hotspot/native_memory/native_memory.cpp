#include "hotspot/native_memory/native_memory.h"

namespace jddr::hotspot {

NativeMemory readNativeMemory(const Jvm& /*jvm*/, Diagnostics& /*damage*/) {
  throw Unanswerable("this is not supported yet");
}

}  // namespace jddr::hotspot
