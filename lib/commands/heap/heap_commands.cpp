#include "commands/heap/heap_commands.h"

namespace jddr {

Commands heapCommands() {
  return {histoCommand(),    objectsCommand(), objectCommand(),  regionsCommand(),
          freelistCommand(), verifyCommand(),  classesCommand(), classCommand(),
          loadersCommand(),  layoutCommand(),  flagsCommand(),   propertiesCommand()};
}

}  // namespace jddr
