#pragma once

#include "commands/command.h"

namespace jddr {

Commands dumpCommands();

}  // namespace jddr
