#include "commands/openj9/code/code_commands.h"

namespace jddr {

Commands openj9CodeCommands() { return {}; }

}  // namespace jddr
