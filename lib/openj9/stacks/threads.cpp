#include "openj9/stacks/threads.h"

namespace jddr::openj9 {

std::unique_ptr<Threads> readThreads(const Jvm& /*jvm*/, Diagnostics& /*damage*/) {
  throw Unanswerable("this is not supported yet");
}

}  // namespace jddr::openj9
