#pragma once

#include "report/views/views.h"

namespace jddr {

inline Value treemapOf(const DominatorTree& tree) {
  Report report;
  return keysOf(Canvas(report), tilesOf(tree)).at(0).second;
}

}  // namespace jddr
