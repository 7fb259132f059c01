#include "commands/groups.h"
#include "report/views/views.h"

namespace jddr {

Commands dumpCommands() {
  return {
      {"info",
       "The process, its VM, and which commands this dump can answer",
       {},
       "info",
       [](Invocation& call) { call.show(answers::info(call)); }},
      Command{"modules",
              "The executable and its libraries, with their build-ids",
              {{"NAME", "", "Only those whose path has this in it"}, kLimitOption},
              "modules libjvm",
              [](Invocation& call) { call.show(answers::modules(call, call.text("NAME"))); }}
          .needing({Evidence::rawMemory}),
      Command{
          "maps",
          "The process's memory, and how much of each mapping the dump has",
          {{"ADDRESS", "", "Only the mapping that holds this address"}, kLimitOption},
          "maps",
          [](Invocation& call) { call.show(answers::maps(call, call.addressIfAny("ADDRESS"))); }}
          .needing({Evidence::rawMemory}),
  };
}

Command nativeCommand() {
  return Command{
      "native",
      "Account for the memory outside the Java heap",
      {{"--sites", "", "Instead, total OpenJ9's native blocks by call site, and check their tags"},
       kLimitOption},
      "native",
      [](Invocation& call) {
        call.has("--sites") ? call.show(answers::callSites(call))
                            : call.show(answers::native(call));
      }}
      .needing({Evidence::vmStructures});
}

}  // namespace jddr
