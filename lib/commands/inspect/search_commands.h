#pragma once

#include "commands/command.h"

namespace jddr {

/// `find`, `findptr`, `findnext` and `!findpattern`.
Commands searchCommands();

}  // namespace jddr
