#pragma once

#include "analysis/graph/marking.h"

namespace jddr {

/// Live strings with the same text.
struct DuplicateStrings {
  ObjectId example = kNoObject;
  uint32_t copies = 0;
  uint64_t wastedBytes = 0;  ///< All but one string and one array. Strings may share an array.
  ObjectId lastCopy = kNoObject;
};

/// Most wasteful first.
std::vector<DuplicateStrings> findDuplicateStrings(const Marking& marking, Work& work);

/// The live collections of one class that are empty, or else sparse: under a quarter of the slots
/// of their array are in use.
struct WastefulCollections {
  const Class* klass = nullptr;
  bool isEmpty = false;
  uint64_t instances = 0;
  /// An empty one wastes itself and its array, unless that is shared; a sparse one, its free slots.
  uint64_t wastedBytes = 0;
  Address worst = 0;
  uint64_t worstBytes = 0;
};

/// Most wasteful first.
std::vector<WastefulCollections> findWastefulCollections(const Marking& marking, Work& work);

}  // namespace jddr
