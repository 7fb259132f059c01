#include "hotspot/stacks/threads.h"

namespace jddr::hotspot {

std::unique_ptr<Threads> readThreads(const Jvm& /*jvm*/, Diagnostics& /*damage*/) {
  throw Unanswerable("this is not supported yet");
}

}  // namespace jddr::hotspot
