#include "openj9/containers/containers.h"
#include "types/linked_list.h"

namespace jddr::openj9 {

void forEachInHashTable(J9HashTablePointer table, const ElementVisitor& visit) {
  if (table.isNull()) return;
  uint64_t found = 0;
  const auto count = [&](const RawPointer& entry) {
    ++found;
    visit(VoidPointer::cast(entry));
  };
  // The pools hold every node, so a broken chain loses nothing.
  forEachInPool(table.listNodePool(), count);
  forEachInPool(table.treeNodePool(),
                [&](VoidPointer node) { count(J9AVLTreeNodePointer::cast(node).add(1)); });
  if (table.listNodePool().isNull()) {
    // A small table of words keeps them in its buckets.
    const PointerPointer end = table.nodes().add(table.tableSize());
    for (PointerPointer bucket = table.nodes(); bucket < end; bucket = bucket.add(1))
      if (!bucket.at(0).isNull()) count(bucket);
  }
  checkCount(table.address(), found, table.numberOfNodes().value());
}

}  // namespace jddr::openj9
