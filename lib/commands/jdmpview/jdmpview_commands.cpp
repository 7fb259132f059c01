#include "commands/jdmpview/jdmpview_commands.h"

#include "commands/jdmpview/views.h"

namespace jddr {

Commands jdmpviewCommands() {
  Commands all;
  for (const Commands& part : {jdmpviewForwardingCommands(), ddrForwardingCommands(),
                               processViewCommands(), classViewCommands(), objectViewCommands()})
    all.insert(all.end(), part.begin(), part.end());
  // jdmpview's own commands, then DDR's.
  std::ranges::sort(all, {}, [](const Command& each) {
    return std::pair(each.name.starts_with('!'), each.name);
  });
  return all;
}

}  // namespace jddr
