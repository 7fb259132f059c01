#include <unordered_set>

#include "hotspot/stacks/hotspot_threads.h"
#include "structures/hotspot/java_threads.h"

namespace jddr::hotspot::execution {

Address objectOfMonitor(const Runtime& runtime, Address monitor) {
  Address slot = ObjectMonitorPointer(runtime.context, monitor)._objectEA().address();
  // The reference became a weak handle along with the new list, in JDK 16.
  if (ObjectSynchronizerPointer::_in_use_list(runtime.context)) slot = runtime.word(slot);
  return slot == 0 ? 0 : runtime.objectIn(slot);
}

std::vector<Address> objectMonitors(const Runtime& runtime, Diagnostics& diagnostics) {
  const Context& context = runtime.context;
  std::vector<Address> monitors;
  diagnostics.attempt("the list of monitors stops early", [&] {
    const auto inUse = ObjectSynchronizerPointer::_in_use_list(context);
    std::unordered_set<Address> seen;
    for (auto link = inUse ? inUse->_head() : ObjectSynchronizerPointer::gBlockList(context);
         !link.isNull(); link = link._next_om()) {
      if (!seen.insert(link.address()).second) throw CorruptData(link.address(), "it has a cycle");
      if (inUse) {
        monitors.push_back(link.address());
        continue;
      }
      // Monitors come in blocks, whose first is only the link.
      const auto count = U64(ObjectSynchronizerPointer::_BLOCKSIZE(context)).as<uint16_t>();
      for (unsigned i = 1; i < count; ++i)
        monitors.push_back(PaddedObjectMonitorPointer::cast(link).add(i).address());
    }
  });
  return monitors;
}

AddressRange lockStackOf(const Runtime& runtime, const Thread& thread) {
  const auto locks = JavaThreadPointer(runtime.context, thread.address)._lock_stack();
  if (!locks) return {};
  // The top is kept as a distance from the thread.
  const AddressRange slots{locks->_base().address(), runtime.past(thread.address, locks->_top())};
  if (slots.end < slots.start || slots.end > locks->add(1).address())
    throw CorruptData(locks->address(), "its lock stack is damaged");
  return slots;
}

}  // namespace jddr::hotspot::execution
