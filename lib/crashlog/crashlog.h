#pragma once

#include "jvm/jvm.h"

namespace jddr::crashlog {

/// Fills in a dump that is an hs_err file or a javacore from its text. Any other is returned as it
/// is.
Dump described(Dump dump);

/// Whether a core has its modules where the native frames of a log had them.
bool hasCodeOf(const AddressSpace& core, const Dump& log);

/// The VM that such a dump tells of.
std::unique_ptr<Jvm> openJvm(const AddressSpace& memory);

}  // namespace jddr::crashlog
