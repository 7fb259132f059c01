#include "commands/heap/heap_commands.h"

namespace jddr {

Commands heapCommands() {
  return {histoCommand(),    objectsCommand(), objectCommand(),    regionsCommand(),
          freelistCommand(), classesCommand(), classCommand(),     loadersCommand(),
          layoutCommand(),   flagsCommand(),   propertiesCommand()};
}

}  // namespace jddr
