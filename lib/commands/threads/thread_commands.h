#pragma once

#include "commands/command.h"

namespace jddr {

Commands threadCommands();

Command triageCommand();
Command crashCommand();
Command threadsCommand();
Command frameCommand();
Command locksCommand();
Command deadlocksCommand();
Command whatisCommand();

}  // namespace jddr
