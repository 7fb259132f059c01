#pragma once

#include "jdk/object_reader.h"

namespace jddr {

/// An OutOfMemoryError's message: plain if it is word for word a VM's or the JDK's, and otherwise
/// confidential, since a program may throw its own.
DumpText outOfMemoryMessage(std::string_view text);

/// Sets `cause` from the Throwable that a dump was written for. Damage throws CorruptData.
void readThrownCause(const ObjectReader& reader, const Object& thrown, DumpCause& cause);

}  // namespace jddr
