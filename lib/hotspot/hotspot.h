#pragma once

#include <memory>

#include "hotspot/vm_structs.h"
#include "jvm/jvm.h"

namespace jddr::hotspot {

/// The HotSpot VM in this process, or null if it had none. Throws Unanswerable if there is one
/// that cannot be read.
std::unique_ptr<Jvm> findJvm(const AddressSpace& memory);

// The two halves of findJvm(), for a VM whose exports are known.

/// Throws CorruptData.
std::unique_ptr<Context> readContext(const AddressSpace& memory, const ExportLookup& exports);
const VmDriver& driver();

}  // namespace jddr::hotspot
