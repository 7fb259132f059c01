#include "commands/gates/gate_commands.h"

namespace jddr {

Commands gateCommands() { return {}; }

}  // namespace jddr
