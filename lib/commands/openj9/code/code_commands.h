#pragma once

#include "commands/command.h"

namespace jddr {

Commands openj9CodeCommands();

}  // namespace jddr
