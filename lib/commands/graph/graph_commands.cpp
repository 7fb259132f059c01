#include "commands/graph/graph_commands.h"

namespace jddr {

Commands graphCommands() { return {}; }

}  // namespace jddr
