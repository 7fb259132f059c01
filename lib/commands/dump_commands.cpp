#include "commands/groups.h"
#include "report/views/views.h"

namespace jddr {

Commands dumpCommands() {
  return {
      newCommand("info", "The process, its VM, and which commands this dump can answer", {}, "info",
                 [](Invocation& call) { call.show(answers::info(call)); }),
      newCommand("modules", "The executable and its libraries, with their build-ids",
                 {{"NAME", "", "Only those whose path has this in it"}, kLimitOption},
                 "modules libjvm",
                 [](Invocation& call) { call.show(answers::modules(call, call.text("NAME"))); },
                 {Evidence::rawMemory}),
      newCommand(
          "maps", "The process's memory, and how much of each mapping the dump has",
          {{"ADDRESS", "", "Only the mapping that holds this address"}, kLimitOption}, "maps",
          [](Invocation& call) { call.show(answers::maps(call, call.addressIfAny("ADDRESS"))); },
          {Evidence::rawMemory}),
  };
}

Command nativeCommand() {
  return newCommand(
      "native", "Account for the memory outside the Java heap",
      {{"--sites", "", "Instead, total OpenJ9's native blocks by call site, and check their tags"},
       kLimitOption},
      "native",
      [](Invocation& call) {
        call.has("--sites") ? call.show(answers::callSites(call))
                            : call.show(answers::native(call));
      },
      {Evidence::vmStructures});
}

}  // namespace jddr
