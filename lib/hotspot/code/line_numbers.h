#pragma once

#include <optional>

#include "hotspot/compressed_stream.h"

namespace jddr::hotspot::execution {

/// The source line of `bci` in a method's compressed line number table, as the VM picks it.
std::optional<int> findLine(CompressedStream table, unsigned bci);

}  // namespace jddr::hotspot::execution
