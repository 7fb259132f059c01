#pragma once

#include "commands/command.h"

namespace jddr {

/// `struct`, `!<structure>` and `print`.
Commands structureViewCommands();

}  // namespace jddr
