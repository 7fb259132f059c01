#include "commands/inspect/inspect_commands.h"

namespace jddr {

Commands inspectCommands() { return {}; }

}  // namespace jddr
