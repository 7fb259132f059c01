#include "openj9/roots/roots.h"

namespace jddr::openj9 {

std::unique_ptr<Roots> readRoots(const Jvm& /*jvm*/, Diagnostics& /*damage*/) {
  throw Unanswerable("this is not supported yet");
}

}  // namespace jddr::openj9
