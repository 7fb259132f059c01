#pragma once

#include "ddr/groups.h"

namespace jddr {

/// The one table: dispatch, help, completion and the manual all read it.
const std::vector<CommandGroup>& commandTable();

Commands shellCommands();

}  // namespace jddr
