#pragma once

#include "heapdump/object_file.h"
#include "heapdump/phd/phd_records.h"

namespace jddr::phd {

/// A class that some object has.
struct UsedClass {
  Address address = 0;
  uint64_t leastGap = UINT64_MAX;  ///< From an instance to the next object.
  bool hasInstances = false;
  bool hasArrays = false;
};

/// What one pass finds. Only a pass from the start can tell where the records are.
struct Survey {
  static auto partsOf(auto& self) {
    return std::tie(self.pieces, self.classes, self.used, self.spread, self.referenceBytes,
                    self.arrayHeaderBytes, self.last);
  }

  std::vector<Place> pieces;   ///< Where each starts, and where the last ends.
  std::vector<Place> classes;  ///< Where their records are.
  std::vector<UsedClass> used;
  heapdump::AddressSpread spread;
  // By the distances between arrays and what follows them.
  unsigned referenceBytes = 0;
  unsigned arrayHeaderBytes = 0;
  Record::Kind last = Record::Kind::end;
};

Survey surveyHeap(Bytes file, const Header& header, Work& work);

}  // namespace jddr::phd
