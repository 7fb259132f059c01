#include "commands/jdmpview/jdmpview_commands.h"

namespace jddr {

Commands jdmpviewCommands() { return {}; }

}  // namespace jddr
