#include "openj9/native_memory/native_memory.h"

namespace jddr::openj9 {

NativeMemory readNativeMemory(const Jvm& /*jvm*/, Diagnostics& /*damage*/) {
  throw Unanswerable("this is not supported yet");
}

}  // namespace jddr::openj9
