#include "openj9/openj9.h"

#include "openj9/bootstrap/algorithms.h"
#include "openj9/bootstrap/bootstrap.h"
#include "openj9/gc/object_model.h"
#include "openj9/native_memory/allocations.h"
#include "openj9/parts.h"
#include "openj9/stacks/threads.h"

namespace jddr::openj9 {

std::unique_ptr<Jvm> findJvm(const AddressSpace& memory, const std::string& ddrFile) {
  const std::optional<RasHeader> ras = findRas(memory);
  if (!ras) {
    if (findVmModule(memory) == nullptr) return nullptr;
    throw Unanswerable(
        "the process had loaded OpenJ9, but the dump has no J9RAS structure: either the VM had not "
        "started, or the dump is truncated or lacks the process's private memory");
  }
  auto [context, javaVm] = bootstrap(memory, *ras, ddrFile);
  requireKnownAlgorithms(*context);
  // Damage that this meets is reported with the classes.
  Diagnostics().attempt({},
                        [&vm = context, anchor = javaVm] { rebuildBuiltInClasses(*vm, anchor); });
  const VmDriver driver{.kind = VmKind::openj9,
                        .info = readVmInfo,
                        .flags = readFlags,
                        .classes = readClasses,
                        .objects = gc::readObjectModel,
                        .heap = gc::readHeap,
                        .threads = readThreads,
                        .roots = readRoots,
                        .nativeMemory = readNativeMemory,
                        .allocations = findAllocations,
                        .activity = readActivity,
                        .metadataBytesByLoader = readMetadataBytesByLoader};
  return std::make_unique<Jvm>(driver, std::move(context), javaVm);
}

}  // namespace jddr::openj9
