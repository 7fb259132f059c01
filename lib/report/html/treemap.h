#pragma once

#include "analysis/graph/dominator_tree.h"
#include "report/value.h"

namespace jddr {

/// The top of the dominator tree, as far down as a treemap could show it: a list of tiles, the root
/// first. An object's children that are too small to show share one tile for each class.
Value treemapOf(const DominatorTree& tree);

}  // namespace jddr
