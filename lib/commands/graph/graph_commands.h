#pragma once

#include "commands/command.h"

namespace jddr {

Commands graphCommands();

}  // namespace jddr
