#include "hotspot/roots/handle_tables.h"

#include "hotspot/native_memory/tracking.h"
#include "hotspot/stacks/vm_data.h"
#include "structures/hotspot/classes.h"
#include "structures/hotspot/java_threads.h"
#include "types/linked_list.h"

namespace jddr::hotspot::execution {
namespace {

// gc/shared/oopStorage.inline.hpp. An ActiveArray has its capacity, its count and a reference
// count, then the blocks. A block has a slot for each bit of a word, that word, and its storage.
constexpr int kBlocksInActiveArray = 3;

struct StorageHeader {
  std::string_view name;
  Address blocks = 0;
  uint64_t blockCount = 0;
};

/// Nothing if there is no OopStorage at `storage`.
std::optional<StorageHeader> readStorageHeader(const Runtime& runtime, Address storage) {
  const AddressSpace& memory = runtime.memory;
  const auto wordAt = [&](Address base, int64_t index) {
    return memory.tryReadWord(runtime.slot(base, index)).value_or(0);
  };
  const Address name = wordAt(storage, 0);
  const Address array = wordAt(storage, 1);
  const StorageHeader header{{}, runtime.slot(array, kBlocksInActiveArray), wordAt(array, 1)};
  const uint64_t capacity = wordAt(array, 0);
  if (!std::has_single_bit(capacity) || header.blockCount > capacity || capacity > UINT32_MAX)
    return std::nullopt;
  if (header.blockCount > 0 &&
      wordAt(wordAt(header.blocks, 0), int64_t{runtime.wordBytes} * 8 + 1) != storage)
    return std::nullopt;
  const std::string_view text = shortTextAt(memory, name);
  if (text.empty()) return std::nullopt;
  return StorageHeader{text, header.blocks, header.blockCount};
}

}  // namespace

std::vector<Address> handleBlockSlots(const Runtime& runtime, Address first) {
  const uint64_t capacity = JNIHandleBlockPointer::block_size_in_oops(runtime.context);
  std::vector<Address> slots;
  CycleGuard guard;
  for (JNIHandleBlockPointer chain(runtime.context, first); !chain.isNull();
       chain = chain._nextEA().at(2)) {  // _next, _last, _pop_frame_link
    for (auto block = chain; !block.isNull(); block = block._next()) {
      const auto used = block._top().as<uint16_t>();
      guard.enter(block.address());
      if (used > capacity)
        throw CorruptData(block.address(), "a block of JNI references is damaged");
      for (unsigned i = 0; i < used; ++i) slots.push_back(block._handles().add(i).address());
      if (used < capacity) break;  // The later blocks are spares.
    }
  }
  return slots;
}

std::vector<Address> storageSlots(const Runtime& runtime, Address storage) {
  const auto header = readStorageHeader(runtime, storage);
  if (!header) throw CorruptData(storage, "its OopStorage is damaged, or laid out in a new way");
  const int64_t slotsInBlock = int64_t{runtime.wordBytes} * 8;
  std::vector<Address> slots;
  for (int64_t index = 0; index < static_cast<int64_t>(header->blockCount); ++index) {
    const Address block = runtime.word(header->blocks, index);
    // Each block records its own place, so none is read twice.
    if (runtime.word(block, slotsInBlock + 1) != storage ||
        runtime.word(block, slotsInBlock + 3) != static_cast<uint64_t>(index))
      throw CorruptData(block, "a block does not belong to its OopStorage");
    for (uint64_t used = runtime.word(block, slotsInBlock); used != 0; used &= used - 1)
      slots.push_back(runtime.slot(block, std::countr_zero(used)));
  }
  return slots;
}

// OopStorageSet::_storages is not exported. It is the run of VM variables that holds the storage of
// the JNI globals and others around it: the strong ones first, then those with "Weak" in their
// names. A storage counts only if it has a name and its first block points back to it.
std::vector<Address> strongVmStorages(const Runtime& runtime) {
  const Address globals = JNIHandlesPointer::_global_handles(runtime.context).address();
  std::vector<Address> strong;
  const auto tryArrayAround = [&](Address slot, uint64_t word) {
    if (word != globals || !strong.empty()) return;
    std::vector<Address> found;
    int weak = 0;
    for (const int step : {-1, 1}) {
      for (Address at = runtime.slot(slot, step);; at = runtime.slot(at, step)) {
        const Address storage = runtime.memory.tryReadWord(at).value_or(0);
        const auto header = readStorageHeader(runtime, storage);
        if (!header) break;
        const bool isWeak = header->name.find("Weak") != std::string_view::npos;
        if (isWeak ? step < 0 : weak > 0) break;
        weak += isWeak ? 1 : 0;
        if (!isWeak && storage != globals) found.push_back(storage);
      }
    }
    if (weak > 1) strong = found;
  };
  for (const AddressRange range : vmVariables(runtime.context))
    forEachWord(runtime.memory, range, tryArrayAround);
  if (strong.empty()) throw CorruptData(globals, "the list of OopStorages cannot be found");
  return strong;
}

// A ChunkedHandleList is declared just before _klasses. Each chunk has its slots, how many are
// used, and the next chunk (classfile/classLoaderData.hpp).
std::vector<Address> loaderHandleSlots(const Runtime& runtime, Address loaderData) {
  constexpr uint32_t kCapacity = 32;
  const ClassLoaderDataPointer data(runtime.context, loaderData);
  const auto klasses = data._klassesEA();
  if (!klasses) {
    // JDK 8 has, after the loader, a list of pairs that holds the loaders which it depends on.
    const Address slot = runtime.slot(data._class_loaderEA().address(), 1);
    const auto head = runtime.probe(runtime.word(slot));
    return head && head->length == 2 ? std::vector{slot} : std::vector<Address>();
  }
  std::vector<Address> slots;
  const auto next = [](const PointerPointer& chunk) {
    return PointerPointer::cast(chunk.at(kCapacity + 1));
  };
  const auto first = PointerPointer::cast(PointerPointer::cast(*klasses).at(-1));
  forEachLinked(first, next, [&](const PointerPointer& chunk) {
    const U32 used = U32Pointer::cast(chunk.add(kCapacity)).at(0);
    if (used > kCapacity)
      throw CorruptData(chunk.address(), "its handles are damaged, or laid out in a new way");
    for (uint32_t i = 0; i < used; ++i) slots.push_back(chunk.add(i).address());
  });
  return slots;
}

}  // namespace jddr::hotspot::execution
