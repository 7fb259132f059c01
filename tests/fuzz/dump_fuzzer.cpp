// ELF cores and minidumps: headers, notes and streams, then the modules, exports and Windows
// unwind data in memory. Also crash logs.

#include <cstdlib>

#include "crashlog/crashlog.h"
#include "dump/read_dump.h"
#include "memory/address_space.h"
#include "native/module_debugger.h"

namespace jddr {
namespace {

void checkGapsAgreeWithReads(const AddressSpace& memory) {
  for (const Gap& gap : memory.gapsIn({0, UINT64_MAX}))
    if (gap.range.empty() || memory.has(gap.range.start) || memory.has(gap.range.end - 1) ||
        memory.explain(gap).empty())
      std::abort();
}

void exploreDump(Bytes file) {
  Dump dump = crashlog::described(readDump(file, "input"));
  // So that no file that the input names is looked for.
  if (dump.operatingSystem == "linux") dump.operatingSystem = "unknown";
  const AddressSpace memory(dump);
  checkGapsAgreeWithReads(memory);
  Diagnostics ignored;
  for (const Module& module : memory.modules())
    ignored.attempt("export", [&] { findExport(memory, module, "wanted"); });
  for (const NativeThread& thread : dump.threads) {
    if (!thread.registers) continue;
    ignored.attempt("symbol", [&] { windowsSymbolAt(memory, thread.registers->pc); });
    ignored.attempt("caller", [&] { windowsCallerOf(memory, *thread.registers, false); });
  }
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
