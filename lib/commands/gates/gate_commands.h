#pragma once

#include "commands/command.h"

namespace jddr {

Commands gateCommands();

Command diffCommand();
Command checkCommand();
Command reportCommand();

constexpr Parameter kLiveOnlyOption{"--live", "",
                                    "Count only the objects that are still reachable"};

}  // namespace jddr
