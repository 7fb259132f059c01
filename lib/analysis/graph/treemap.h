#pragma once

#include "analysis/graph/dominator_tree.h"

namespace jddr {

struct Tile {
  std::string name;
  std::string field;
  Address address = 0;
  uint64_t retainedBytes = 0;
  std::vector<uint32_t> children;
};

/// The top of the dominator tree, as far down as a treemap could show it: a list of tiles, the root
/// first. An object's children that are too small to show share one tile for each class.
std::vector<Tile> tilesOf(const DominatorTree& tree);

}  // namespace jddr
