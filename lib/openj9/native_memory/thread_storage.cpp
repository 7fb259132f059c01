#include "openj9/containers/containers.h"
#include "openj9/native_memory/allocations.h"
#include "structures/openj9/native_memory.h"

namespace jddr::openj9 {

std::vector<ThreadLocalSlot> readThreadLocalSlots(const Jvm& jvm, Diagnostics& damage) {
  const native::J9JavaVMPointer vm(jvm.context(), jvm.anchor());
  const auto library = native::J9VMThreadPointer::cast(vm.mainThread()).osThread().library();
  // The array lies inside the structure, which bounds a damaged count.
  const uint64_t keys =
      std::min<uint64_t>(native::PortConstants::J9THREAD_MAX_TLS_KEYS(jvm.context()),
                         native::J9ThreadPointer::elementSize(jvm.context()));
  std::vector<ThreadLocalSlot> slots;
  damage.attempt("OMR's threads", [&] {
    forEachInPool(library.thread_pool(), [&](VoidPointer element) {
      const auto thread = native::J9ThreadPointer::cast(element);
      for (uint64_t index = 0; index < keys; ++index)
        if (const uint64_t value = thread.tls().at(index).value())
          slots.push_back({thread.address(), thread.tid().value(), index + 1, value,
                           library.tls_finalizers().at(index).value()});
    });
  });
  return slots;
}

}  // namespace jddr::openj9
