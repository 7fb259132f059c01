#include "jvm/native_ids.h"

#include <fmt/format.h>

#include <algorithm>

namespace jddr {

void reconcileNativeIds(const Dump& dump, std::vector<Thread>& threads, Diagnostics& damage) {
  std::vector<std::pair<Address, uint64_t>> idsBySp;
  for (const NativeThread& each : dump.threads)
    if (each.registers) idsBySp.emplace_back(each.registers->sp, each.id);
  std::ranges::sort(idsBySp);
  const auto firstFrom = [&](Address sp) {
    return std::ranges::lower_bound(idsBySp, std::pair<Address, uint64_t>(sp, 0));
  };
  size_t agreeing = 0;
  std::vector<std::pair<Thread*, uint64_t>> differing;
  for (Thread& thread : threads) {
    const auto found = firstFrom(thread.nativeStack.start);
    if (firstFrom(thread.nativeStack.end) - found != 1) continue;
    if (found->second == thread.nativeId) {
      ++agreeing;
    } else {
      differing.emplace_back(&thread, found->second);
    }
  }
  if (agreeing <= differing.size()) return;
  for (const auto& [thread, id] : differing) {
    damage.add(thread->address,
               fmt::format("the VM gives thread \"{}\" the native id {}, but its stack is {}'s",
                           thread->name, thread->nativeId, id));
    thread->nativeId = id;
  }
}

}  // namespace jddr
