#pragma once

#include <string>
#include <vector>

#include "jvm/heap_walk.h"

namespace jddr {

struct Tally {
  uint64_t instances = 0;
  uint64_t bytes = 0;

  Tally& operator+=(const Tally& other) {
    instances += other.instances;
    bytes += other.bytes;
    return *this;
  }
  bool operator==(const Tally&) const = default;
};

/// Every object in the heap, dead or alive.
struct HeapCensus {
  std::vector<Tally> byClass;  ///< By Class::index.
  WalkSummary walk;
};

HeapCensus takeCensus(const Jvm& jvm, Work& work);

struct HistogramRow {
  std::string name;
  Tally tally;
};

struct Histogram {
  std::vector<HistogramRow> rows;  ///< Largest first. Classes that share a name share a row.
  Tally total;
};

Histogram makeHistogram(const Classes& classes, const std::vector<Tally>& byClass);

}  // namespace jddr
