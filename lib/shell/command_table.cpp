#include "shell/command_table.h"

#include "commands/groups.h"

namespace jddr {

const std::vector<CommandGroup>& commandTable() {
  static const std::vector<CommandGroup> table = [] {
    std::vector<CommandGroup> groups = {{"The dump", dumpCommands()},
                                        {"Crashes, threads and locks", threadCommands()},
                                        {"The heap and classes", heapCommands()},
                                        {"Who holds the memory", graphCommands()},
                                        {"Reports and CI", gateCommands()}};
    std::ranges::copy(ddrCommandGroups(), std::back_inserter(groups));
    groups.push_back({"The shell", shellCommands()});
    return groups;
  }();
  return table;
}

}  // namespace jddr
