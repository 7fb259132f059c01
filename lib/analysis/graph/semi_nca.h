#pragma once

#include "analysis/graph/edge_reader.h"

namespace jddr {

/// The immediate dominators of any graph in O(edges * log nodes), by Georgiadis's Semi-NCA. The
/// graph is a spanning tree, in which node 0 is the root, and its other edges.
LargeArray<uint32_t> semiNcaDominators(LargeArray<uint32_t> treeParents, LargeArray<Edge> edges,
                                       const MemoryBudget& budget, Progress& progress);

}  // namespace jddr
