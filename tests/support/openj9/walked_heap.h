#pragma once

#include "jvm/heap_walk.h"
#include "support/openj9/j9_heap.h"

namespace jddr::test {

/// A J9Heap with a class of each kind.
struct StockedJ9Heap : J9Heap {
  using J9Heap::J9Heap;

  /// 24 bytes, with a lock word, a reference in its last slot, and no room for a hash.
  Address node = addClass({.name = "Node",
                           .bytes = 24,
                           .referenceOffsets = {24 - uint64_t{slotBytes()}},
                           .lockOffset = slotBytes()});
  /// 16 bytes, of which the last 4 are spare.
  Address leaf = addClass({.name = "Leaf", .backfillOffset = 12});
  Address bytes = addPrimitiveArrayClass("byte", 'B', 0);
  Address longs = addPrimitiveArrayClass("long", 'J', 3);
  Address nodes = addArrayClass(node);

  Address nextSlotOf(Address object) const { return object + 24 - slotBytes(); }
};

/// Opens a synthetic dump and walks its heap.
struct WalkedJ9Heap {
  explicit WalkedJ9Heap(J9Vm& vm) : session(vm.open()), jvm(session->jvm()) {
    summary = forEachObject(jvm, work, std::vector<bool>(jvm.classes().all().size(), true),
                            [&](const HeapObject& object) {
                              objects.push_back(object);
                              extents.push_back({object.address, object.address + object.bytes});
                              return true;
                            });
    work.diagnostics.merge(jvm.takeDamage());
  }

  /// Every diagnostic, one to a line.
  std::string damage() const {
    std::string text;
    for (const Diagnostic& each : work.diagnostics) text += each.message + "\n";
    return text;
  }

  std::unique_ptr<Session> session;
  const Jvm& jvm;
  Work work;
  WalkSummary summary;
  std::vector<HeapObject> objects;
  std::vector<AddressRange> extents;  ///< Each object's address, plus its size.
};

using Extents = std::vector<AddressRange>;

}  // namespace jddr::test
