#pragma once

#include "commands/command.h"

namespace jddr {

/// The commands that act on the shell rather than on a dump.
Commands shellCommands();

}  // namespace jddr
