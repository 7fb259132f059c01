#include "ddr/jdmpview/missing_commands.h"

#include <fmt/format.h>

#include <array>

#include "base/text.h"

namespace jddr {
namespace {

constexpr auto kMissingCommands = std::to_array<MissingCommand>({
    {"log", "set logging"},
    {"plugins", "help"},
    {"!ac", "regions"},
    {"!acforobject", "whatis"},
    {"!analyseromclassutf8", "!dumpromclass"},
    {"!constantpool", "!dumpromclass"},
    {"!cpdescription", "!dumpromclass"},
    {"!dclibs", "modules"},
    {"!do", "run"},
    {"!dumpallclassesinmodule", "classes"},
    {"!dumpalloffheapentries", "objects"},
    {"!dumpallramclasslinear", "!allclasses"},
    {"!dumpallromclasslinear", "!allclasses"},
    {"!dumpcontload", "loaders"},
    {"!dumpmodule", "struct"},
    {"!dumpmoduledirectedexports", "struct"},
    {"!dumpmoduleexports", "struct"},
    {"!dumpmodulereads", "struct"},
    {"!dumppackage", "struct"},
    {"!dumpramclasslinear", "class"},
    {"!dumpromclasslinear", "!dumpromclass"},
    {"!dumpsegregatedstats", "freelist"},
    {"!extractmemory", "hexdump"},
    {"!find", "find"},
    {"!findall", "find"},
    {"!findallreads", "struct"},
    {"!findfreedcallsite", "!findcallsite"},
    {"!findfreedcallsites", "!findallcallsites"},
    {"!findmodules", "!findallmodules"},
    {"!findnext", "findnext"},
    {"!findoverlappingsegments", "!dumpallsegments"},
    {"!findstackvalue", "!stackslots"},
    {"!flatobject", "object"},
    {"!foreach", "run"},
    {"!itablesize", "!j9vtables"},
    {"!j9extendedmethodflaginfo", "struct"},
    {"!objectsizeinfo", "layout"},
    {"!plugins", "help"},
    {"!printfreedcallsites", "!printallcallsites"},
    {"!queryromclass", "!dumpromclass"},
    {"!ramclasssummary", "native"},
    {"!romclassforname", "!classforname"},
    {"!romclasssummary", "native"},
    {"!rootpathnoverbose", "path"},
    {"!rootpathverbose", "path"},
    {"!runtimesettings", "flags"},
    {"!setvm", "!findvm"},
    {"!shrc", "native"},
    {"!snapformat", "threads"},
    {"!snaptrace", "threads"},
    {"!time", "help"},
    {"!tpconfig", "flags"},
    {"!trprint", "struct"},
    {"!validatetracefreequeue", "verify"},
    {"!vmcheck", "verify"},
    {"!vmconstantpool", "struct"},
    {"!walkinterntable", "!walkj9pool"},
    {"!walkutthreaddata", "!threads"},
    {"!weakrootpathfind", "!anyrootpathfind"},
    {"!weakrootpathfindall", "!anyrootpathfindall"},
    {"!whatissetdepth", "whatis"},
});

}  // namespace

std::span<const MissingCommand> missingCommands() { return kMissingCommands; }

std::optional<std::string> explainMissingCommand(std::string_view name) {
  for (const MissingCommand& missing : kMissingCommands)
    if (equalsIgnoringCase(missing.name, name))
      return fmt::format("jddr lacks {}'s {}; the nearest command is '{}'",
                         name.starts_with('!') ? "DDR" : "jdmpview", missing.name, missing.nearest);
  return std::nullopt;
}

}  // namespace jddr
