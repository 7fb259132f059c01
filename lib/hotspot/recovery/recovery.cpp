#include "hotspot/recovery/recovery.h"

#include "hotspot/recovery/rebuilder.h"

namespace jddr::hotspot {
namespace {

std::unique_ptr<Context> rebuildContext(const AddressSpace& memory, const Module& module) {
  const recovery::LibraryData library(memory, module, !lostVariablesToCut(memory, module));
  library.restoreStructureTables();
  auto context = std::make_unique<Context>(
      memory, readVmStructs(
                  memory, [&](std::string_view name) { return findExport(memory, module, name); }));
  context->lostItsVariables = true;
  recovery::Rebuilder rebuilder(*context, module, library);
  rebuildSettings(rebuilder);
  rebuildHeap(rebuilder);
  const std::vector<Address> threads = rebuildThreads(rebuilder);
  rebuildClasses(rebuilder, threads);
  rebuildBufferReserve(rebuilder, threads);
  rebuildStorages(rebuilder, threads.front());
  Diagnostics notes;
  notes.add(fmt::format(
      "the dump lacks {}'s variables. The heap, the threads, the classes and the code were found "
      "by "
      "their contents; the VM's options, its events and its record of an error are lost",
      module.name()));
  try {
    rebuildCodeCache(rebuilder, threads);
  } catch (const Unanswerable& cause) {
    notes.add(fmt::format("Java stacks cannot be read: {}", cause.what()));
  }
  memory.note(notes);
  return context;
}

}  // namespace

bool lostVariablesToCut(const AddressSpace& memory, const Module& module) {
  const Dump& dump = memory.dump();
  return dump.truncated && std::ranges::any_of(dump.segments, [&](const Segment& each) {
           return each.writable && each.cutBytes != 0 && module.range.contains(each.range.start);
         });
}

std::unique_ptr<Context> recoverContext(const AddressSpace& memory, const Module& module) {
  const auto refusal = [&](std::string_view cause) {
    return Unanswerable("the {}dump lacks HotSpot's variables, in {}, and {}",
                        memory.dump().truncated ? "truncated " : "", module.name(), cause);
  };
  try {
    return rebuildContext(memory, module);
  } catch (const CorruptData& damage) {
    throw refusal(fmt::format("what they led to cannot be read: {}", damage.what()));
  } catch (const Unanswerable& cause) {
    throw refusal(cause.what());
  }
}

}  // namespace jddr::hotspot
