#pragma once

#include "commands/command.h"

namespace jddr {

Commands heapCommands();

}  // namespace jddr
