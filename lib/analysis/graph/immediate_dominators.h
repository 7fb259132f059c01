#pragma once

#include "analysis/graph/edge_reader.h"
#include "analysis/graph/marking.h"

namespace jddr {

/// For each node, the nearest one that lies on every path to it.
///
/// The classic algorithms need every edge in memory, and a depth-first search, which waits for one
/// cache miss at a time. So this starts from the marking's tree, in which a node's dominators are
/// all among its ancestors, and keeps that true while it *hoists*: for an edge, it moves the target
/// up to the nearest ancestor that the source shares. A pass over the edges runs in parallel,
/// straight from the dump. If a pass moves nothing out from under a node, then no edge enters that
/// subtree from outside, so the node's children are *settled*. Hoisting alone can take quadratic
/// time, so it gets a few passes and short climbs, and Semi-NCA finishes what is still unsettled.
LargeArray<Node> immediateDominators(const Marking& marking, Work& work);

/// The immediate dominators of any graph in O(edges * log nodes), by Georgiadis's Semi-NCA. The
/// graph is a spanning tree, in which node 0 is the root, and its other edges.
LargeArray<uint32_t> semiNcaDominators(LargeArray<uint32_t> treeParents, LargeArray<Edge> edges,
                                       const MemoryBudget& budget, Progress& progress);

}  // namespace jddr
