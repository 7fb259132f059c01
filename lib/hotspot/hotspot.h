#pragma once

#include <memory>

#include "hotspot/vm_structs.h"
#include "jvm/jvm.h"

namespace jddr::hotspot {

/// The HotSpot VM in this process, or null if it had none. Throws Unanswerable if there is one
/// that cannot be read.
std::unique_ptr<Jvm> findJvm(const AddressSpace& memory);

/// The VM of the module at `base`, which has those exports. Throws CorruptData.
std::unique_ptr<Jvm> openJvm(const AddressSpace& memory, Address base, const ExportLookup& exports);

}  // namespace jddr::hotspot
