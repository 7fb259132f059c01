#include "hotspot/hotspot.h"

namespace jddr::hotspot {

std::unique_ptr<Jvm> findJvm(const AddressSpace&) { return nullptr; }

}  // namespace jddr::hotspot
