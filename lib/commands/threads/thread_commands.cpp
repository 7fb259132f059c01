#include "commands/threads/thread_commands.h"

namespace jddr {

Commands threadCommands() {
  return {triageCommand(), crashCommand(),     threadsCommand(), frameCommand(),
          locksCommand(),  deadlocksCommand(), whatisCommand()};
}

}  // namespace jddr
