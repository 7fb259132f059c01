#pragma once

#include <memory>

#include "jvm/jvm.h"

namespace jddr::hotspot {

/// The HotSpot VM in this process, or null if it had none. Throws Unanswerable if there is one
/// that cannot be read.
std::unique_ptr<Jvm> findJvm(const AddressSpace& memory);

}  // namespace jddr::hotspot
