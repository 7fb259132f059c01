#pragma once

#include "analysis/graph/dominator_tree.h"

namespace jddr {

inline uint64_t shareOf(uint64_t bytes, double share) {
  return static_cast<uint64_t>(static_cast<double>(bytes) * share);
}

/// Goes down from each top-level object that retains at least `minBytes` to where its memory
/// spreads out, and gives the objects that own those places. None dominates another.
std::vector<Node> accumulationPoints(const DominatorTree& tree, uint64_t minBytes);

}  // namespace jddr
