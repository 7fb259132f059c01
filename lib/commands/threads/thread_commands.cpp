#include "commands/threads/thread_commands.h"

namespace jddr {

Commands threadCommands() { return {}; }

}  // namespace jddr
