#include "commands/openj9/gc/gc_commands.h"

namespace jddr {

Commands openj9GcCommands() { return {}; }

}  // namespace jddr
