#include "hotspot/flags.h"
#include "hotspot/recovery/rebuilder.h"
#include "structures/hotspot/vm.h"

namespace jddr::hotspot::recovery {
namespace {

// "OpenJDK 64-Bit Server VM (17.0.15+6) for linux-amd64 JRE (17.0.15+6), built on ..."
void rebuildVersion(Rebuilder& rebuilder) {
  const Context& context = rebuilder.context;
  Address start = rebuilder.library.findConstant(") for linux-amd64 JRE (");
  if (start == 0) return;
  while (context.memory().read<uint8_t>(start - 1) >= ' ') --start;
  const std::string_view build = context.memory().readCString(start);
  const size_t open = build.find('(');
  const std::string_view release = build.substr(open + 1, build.find(')', open) - open - 1);
  std::vector<uint8_t> text(release.begin(), release.end());
  text.push_back(0);
  rebuilder.set(VmVersionPointer::_s_internal_vm_info_stringEA(context).address(), start);
  rebuilder.set(VmVersionPointer::_s_vm_releaseEA(context).address(),
                rebuilder.keep(std::move(text)));
}

}  // namespace

void rebuildSettings(Rebuilder& rebuilder) {
  const Context& context = rebuilder.context;
  const LibraryData& library = rebuilder.library;
  // The table of options, for their names and places. Their values stay lost.
  const Address table = JVMFlagPointer::flagsEA(context).address();
  const Address count = JVMFlagPointer::numFlagsEA(context).address();
  library.restore({table, table + 8});
  library.restore({count, count + 8});
  library.restore(
      {library.word(table),
       library.word(table) + library.word(count) * JVMFlagPointer::elementSize(context)});
  // Nothing else shows these, and they are seldom set.
  for (const std::string_view name : {"UseNUMA", "LockingMode"})
    library.restore(placeOfFlag(context, name));
  rebuildVersion(rebuilder);
}

}  // namespace jddr::hotspot::recovery
