#include "hotspot/gc/heap.h"

namespace jddr::hotspot {

std::unique_ptr<Heap> readHeap(const Jvm& /*jvm*/, Diagnostics& /*damage*/) {
  throw Unanswerable("this is not supported yet");
}

}  // namespace jddr::hotspot
