#include "hotspot/classes/classes.h"

namespace jddr::hotspot {

std::unique_ptr<Classes> readClasses(const Jvm& /*jvm*/, Diagnostics& /*damage*/) {
  throw Unanswerable("this is not supported yet");
}

}  // namespace jddr::hotspot
