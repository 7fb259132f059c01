#include "hotspot/roots/roots.h"

namespace jddr::hotspot {

std::unique_ptr<Roots> readRoots(const Jvm& /*jvm*/, Diagnostics& /*damage*/) {
  throw Unanswerable("this is not supported yet");
}

}  // namespace jddr::hotspot
