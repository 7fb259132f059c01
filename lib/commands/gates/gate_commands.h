#pragma once

#include "commands/command.h"

namespace jddr {

Commands gateCommands();

}  // namespace jddr
