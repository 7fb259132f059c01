#include "commands/command.h"
#include "commands/dumps/dump_commands.h"
#include "commands/gates/gate_commands.h"
#include "commands/graph/graph_commands.h"
#include "commands/heap/heap_commands.h"
#include "commands/inspect/inspect_commands.h"
#include "commands/jdmpview/jdmpview_commands.h"
#include "commands/openj9/code/code_commands.h"
#include "commands/openj9/gc/gc_commands.h"
#include "commands/shell_commands.h"
#include "commands/threads/thread_commands.h"

namespace jddr {

const std::vector<CommandGroup>& commandTable() {
  static const std::vector<CommandGroup> table = {
      {"The dump", dumpCommands()},
      {"Crashes, threads and locks", threadCommands()},
      {"The heap and classes", heapCommands()},
      {"Who holds the memory", graphCommands()},
      {"Reports and CI", gateCommands()},
      {"Raw memory and VM structures", inspectCommands()},
      {"OpenJ9's collector and classes", openj9GcCommands()},
      {"OpenJ9's stacks and code", openj9CodeCommands()},
      {"jdmpview's and DDR's spellings", jdmpviewCommands()},
      {"The shell", shellCommands()},
  };
  return table;
}

}  // namespace jddr
