#pragma once

#include "commands/command.h"

namespace jddr {

Commands jdmpviewCommands();

}  // namespace jddr
