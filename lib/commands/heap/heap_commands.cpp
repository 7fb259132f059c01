#include "commands/heap/heap_commands.h"

namespace jddr {

Commands heapCommands() { return {}; }

}  // namespace jddr
