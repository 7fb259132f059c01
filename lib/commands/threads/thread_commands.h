#pragma once

#include "commands/command.h"

namespace jddr {

Commands threadCommands();

}  // namespace jddr
