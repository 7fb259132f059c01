#include "hotspot/objects/object_model.h"

namespace jddr::hotspot {

std::unique_ptr<ObjectModel> readObjectModel(const Jvm& /*jvm*/, Diagnostics& /*damage*/) {
  throw Unanswerable("this is not supported yet");
}

}  // namespace jddr::hotspot
