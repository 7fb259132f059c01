#pragma once

#include <compare>
#include <functional>

#include "structures/openj9/containers.h"
#include "types/linked_list.h"

namespace jddr::openj9 {

// Every container's walk visits what it can reach, and then throws CorruptData if it met damage.
using jddr::CycleGuard;
using jddr::forEachLinked;

using ElementVisitor = std::function<void(VoidPointer element)>;

/// Visits the nodes in the tree's order; a null tree is empty.
void forEachInTree(J9AVLTreePointer tree, const std::function<void(J9AVLTreeNodePointer)>& visit);

/// The node for which `compare` gives equal, or null. Less goes to the left child.
J9AVLTreeNodePointer findInTree(
    J9AVLTreePointer tree, const std::function<std::weak_ordering(J9AVLTreeNodePointer)>& compare);

/// Visits the address of each entry; a null table is empty. In a table of pointers, that is the
/// address of the pointer.
void forEachInHashTable(J9HashTablePointer table, const ElementVisitor& visit);

/// Visits the address of each element in use; a null pool is empty.
void forEachInPool(J9PoolPointer pool, const ElementVisitor& visit);

/// Visits each J9MemorySegmentPointer; a null list is empty.
template <class Visit>
void forEachSegment(J9MemorySegmentListPointer list, const Visit& visit) {
  if (list.isNull()) return;
  uint64_t found = 0;
  forEachLinked(list.nextSegment(), &J9MemorySegmentPointer::nextSegment,
                [&](J9MemorySegmentPointer segment) {
                  ++found;
                  visit(segment);
                });
  if (const auto pool = list.segmentPool())
    checkCount(list.address(), found, pool->puddleList().numElements().value());
}

}  // namespace jddr::openj9
