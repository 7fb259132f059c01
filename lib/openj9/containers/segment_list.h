#pragma once

#include "openj9/containers/linked_list.h"
#include "structures/openj9/containers.h"

namespace jddr::openj9 {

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
