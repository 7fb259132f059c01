#pragma once

#include "commands/command.h"

namespace jddr {

/// `native`, `tls`, and DDR's views of the same.
Commands nativeMemoryCommands();

}  // namespace jddr
