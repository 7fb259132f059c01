#pragma once

#include "commands/command.h"

namespace jddr {

/// dominators and leaks.
Commands retentionCommands();

}  // namespace jddr
