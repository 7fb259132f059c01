#pragma once

#include <string>
#include <vector>

#include "jvm/heap_walk.h"

namespace jddr {

/// Every object in the heap, dead or alive.
struct HeapCensus {
  std::vector<Tally> byClass;  ///< By Class::index.
  WalkSummary walk;
};

HeapCensus takeCensus(const Jvm& jvm, Work& work);

struct HistogramRow {
  std::string name;
  Tally tally;

  static auto partsOf(auto& self) { return std::tie(self.name, self.tally); }
};

struct Histogram {
  std::vector<HistogramRow> rows;  ///< Largest first. Classes that share a name share a row.
  Tally total;
};

Histogram makeHistogram(const Classes& classes, const std::vector<Tally>& byClass);

/// With a row for each of `names`, which are by Class::index.
Histogram makeHistogram(const std::vector<std::string>& names, const std::vector<Tally>& byClass);

}  // namespace jddr
