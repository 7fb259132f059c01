#pragma once

#include "commands/command.h"

namespace jddr {

Commands heapCommands();

Command histoCommand();
Command objectsCommand();
Command objectCommand();
Command regionsCommand();
Command freelistCommand();
Command verifyCommand();
Command classesCommand();
Command classCommand();
Command loadersCommand();
Command layoutCommand();
Command flagsCommand();
Command propertiesCommand();

}  // namespace jddr
