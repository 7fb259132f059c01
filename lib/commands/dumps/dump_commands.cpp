#include "commands/dumps/dump_commands.h"

namespace jddr {

Commands dumpCommands() { return {}; }

}  // namespace jddr
