#include "hotspot/classes/metadata.h"
#include "hotspot/recovery/rebuilder.h"
#include "structures/hotspot/java_threads.h"
#include "structures/hotspot/vm.h"

namespace jddr::hotspot::recovery {
namespace {

constexpr uint64_t kOwnerOffset = 65 * uint64_t{8};  // In a block: past its slots and their mask.

/// As in roots/handle_tables.cpp: it has a name, and an array of blocks that point back to it.
std::string_view nameOfStorage(const Rebuilder& rebuilder, Address storage) {
  const Address array = rebuilder.word(storage + 8);
  const uint64_t capacity = rebuilder.word(array), count = rebuilder.word(array + 8);
  if (!std::has_single_bit(capacity) || capacity < 8 || capacity > UINT32_MAX || count > capacity ||
      (count > 0 && rebuilder.word(rebuilder.word(array + 24) + kOwnerOffset) != storage))
    return {};
  return probeText(rebuilder.memory, rebuilder.word(storage), 64);
}

}  // namespace

// Since JDK 16 a thread's object is held in a block of one storage, and the VM made all its
// storages one after another.
void rebuildStorages(Rebuilder& rebuilder, Address thread) {
  constexpr uint64_t kBlockAlignment = 64, kNearBytes = 128 << 10;
  const Address handle =
      oopSlot(JavaThreadPointer(rebuilder.context, thread), JavaThreadPointer::_threadObjNames());
  Address known = 0;
  for (Address block = alignDown(handle, kBlockAlignment);
       handle - block < kOwnerOffset && block != 0; block -= kBlockAlignment)
    if (const Address owner = rebuilder.word(block + kOwnerOffset);
        !nameOfStorage(rebuilder, owner).empty())
      known = owner;
  if (known == 0) return;
  std::vector<uint64_t> strong, weak;
  for (Address storage = known - kNearBytes; storage < known + kNearBytes; storage += 16) {
    const std::string_view name = nameOfStorage(rebuilder, storage);
    if (name.size() < 8) continue;  // A pointer's own bytes may look like fewer.
    (name.find("Weak") == std::string_view::npos ? strong : weak).push_back(storage);
    if (name == "JNI Global")
      rebuilder.set(execution::JNIHandlesPointer::_global_handlesEA(rebuilder.context).address(),
                    storage);
  }
  strong.insert(strong.end(), weak.begin(), weak.end());
  const Address array = rebuilder.keepWords(strong);
  rebuilder.context.rebuiltVariables = {array, array + 8 * strong.size()};
}

}  // namespace jddr::hotspot::recovery
