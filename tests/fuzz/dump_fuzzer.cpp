// ELF cores and minidumps: headers, notes and streams, then the modules and exports in memory.

#include <cstdlib>

#include "dump/read_dump.h"
#include "memory/exports.h"

namespace jddr {
namespace {

void checkGapsAgreeWithReads(const AddressSpace& memory) {
  for (const Gap& gap : memory.gapsIn({0, UINT64_MAX}))
    if (gap.range.empty() || memory.has(gap.range.start) || memory.has(gap.range.end - 1) ||
        memory.explain(gap).empty())
      std::abort();
}

void exploreDump(Bytes file) {
  Dump dump = readDump(file, "input");
  dump.operatingSystem = "unknown";  // So that no file that the input names is looked for.
  const AddressSpace memory(dump);
  checkGapsAgreeWithReads(memory);
  Diagnostics ignored;
  for (const Module& module : memory.modules())
    ignored.attempt("export", [&] { findExport(memory, module, "wanted"); });
}

}  // namespace
}  // namespace jddr

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    jddr::exploreDump({data, size});
  } catch (const jddr::Unanswerable&) {
    return 0;
  }
  return 0;
}
