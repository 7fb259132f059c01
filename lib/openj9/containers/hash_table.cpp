#include "openj9/containers/hash_table.h"

namespace jddr::openj9 {

void forEachInHashTable(J9HashTablePointer table, const ElementVisitor& visit) {
  if (table.isNull()) return;
  if (table.listNodePool().isNull()) {
    // A small table of words keeps them in its buckets.
    const PointerPointer buckets = table.nodes();
    const uint32_t bucketCount = table.tableSize().value();
    for (uint32_t index = 0; index < bucketCount; ++index)
      if (!buckets.at(index).isNull()) visit(VoidPointer::cast(buckets.add(index)));
    return;
  }
  // The pools hold every node, so a broken chain loses nothing.
  forEachInPool(table.listNodePool(), visit);
  forEachInPool(table.treeNodePool(), [&](VoidPointer node) {
    visit(VoidPointer::cast(J9AVLTreeNodePointer::cast(node).add(1)));
  });
}

}  // namespace jddr::openj9
