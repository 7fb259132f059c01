#include "commands/inspect/inspect_commands.h"

#include "commands/inspect/memory_commands.h"
#include "commands/inspect/native_commands.h"
#include "commands/inspect/search_commands.h"
#include "commands/inspect/structure_commands.h"

namespace jddr {

Commands inspectCommands() {
  Commands all;
  for (const Commands& part :
       {nativeMemoryCommands(), structureViewCommands(), searchCommands(), memoryViewCommands()})
    all.insert(all.end(), part.begin(), part.end());
  return all;
}

}  // namespace jddr
