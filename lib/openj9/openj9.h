#pragma once

#include <memory>
#include <string>

#include "jvm/jvm.h"

namespace jddr::openj9 {

/// The OpenJ9 VM in this process, or null if it had none. Throws Unanswerable if there is one that
/// cannot be read. `ddrFile`, if not empty, stands in for the dump's DDR blob.
std::unique_ptr<Jvm> findJvm(const AddressSpace& memory, const std::string& ddrFile = {});

}  // namespace jddr::openj9
