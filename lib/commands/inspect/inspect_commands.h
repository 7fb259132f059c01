#pragma once

#include "commands/command.h"

namespace jddr {

Commands inspectCommands();

}  // namespace jddr
