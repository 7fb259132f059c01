#include "commands/gates/gate_commands.h"

namespace jddr {

Commands gateCommands() { return {diffCommand(), checkCommand(), reportCommand()}; }

}  // namespace jddr
