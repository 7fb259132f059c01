#pragma once

#include "openj9/containers/linked_list.h"
#include "structures/openj9/containers.h"

namespace jddr::openj9 {

/// Visits each J9MemorySegmentPointer; a null list is empty.
template <class Visit>
void forEachSegment(J9MemorySegmentListPointer list, const Visit& visit) {
  if (!list.isNull())
    forEachLinked(list.nextSegment(), &J9MemorySegmentPointer::nextSegment, visit);
}

}  // namespace jddr::openj9
