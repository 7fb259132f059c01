#pragma once

#include "analysis/graph/edge_reader.h"
#include "analysis/graph/marking.h"

namespace jddr {

/// A node of DominatorTree::outline().
struct OutlineNode {
  Node node = kRootNode;
  uint32_t depth = 0;
  std::vector<uint32_t> children;  ///< Indexes into the outline, largest first.
};

/// A node may have millions of children, and text shows a few.
struct LargestChildren {
  static constexpr size_t kMost = 1000;

  std::vector<Node> nodes;  ///< Largest first.
  uint64_t total = 0;

  static auto partsOf(auto& self) { return std::tie(self.nodes, self.total); }
};

/// Who keeps whom alive. An object dominates another if every strong path to the other leads
/// through it. It retains itself and all that it dominates: the bytes that would go if it did.
class DominatorTree {
 public:
  /// `stored` is for a marking with no limits.
  DominatorTree(const Marking& marking, Work& work, const StoredSections& stored = {});

  void save(SectionWriter& index) const;

  const Marking& marking() const { return marking_; }
  const ObjectGraph& graph() const { return marking_.graph(); }
  /// Not for kRootNode.
  Object object(Node node) const { return graph().object(marking_.objectOf(node)); }

  /// kRootNode for the top level. A dominator is a lower node than those it dominates.
  Node dominatorOf(Node node) const { return dominators_[node]; }
  uint64_t retainedBytes(Node node) const {
    const uint64_t low = retainedLow_[node];
    return low < kLarge ? low : low - kLarge + retainedHigh_[node] * kLarge;
  }
  uint64_t liveBytes() const { return retainedBytes(kRootNode); }
  Tally liveHeap() const { return {marking_.nodeCount() - 1, liveBytes()}; }

  /// By retained size, and then in the order of marking.
  bool isLarger(Node left, Node right) const {
    return std::pair(retainedBytes(right), left) < std::pair(retainedBytes(left), right);
  }
  /// Each of these four searches every node.
  LargestChildren largestChildren(Node parent) const;
  std::vector<Node> unsortedChildren(Node parent) const;
  /// Largest first.
  std::vector<Node> children(Node parent) const;
  /// The nodes that retain at least `minBytes`, to `maxDepth`. The first is kRootNode, at depth 0.
  std::vector<OutlineNode> outline(uint64_t minBytes, uint32_t maxDepth) const;

  /// By Class::index: the bytes that the class's instances retain, each on its own, with nothing
  /// counted twice. Classes of one name count as one, under any of their indexes: add them up.
  std::vector<uint64_t> retainedByClass(Work& work) const;
  /// The same where the classes that have one of `names`, by Class::index, count as one.
  std::vector<uint64_t> retainedByGroup(const std::vector<std::string>& names, Work& work) const;

 private:
  /// Few objects retain this much. Theirs is the top bit of the low part, and a high part.
  static constexpr uint64_t kLarge = 1 << 15;

  void setRetained(Node node, uint64_t bytes);

  const Marking& marking_;
  LargeArray<Node> dominators_;
  LargeArray<uint16_t> retainedLow_;
  LargeArray<uint32_t> retainedHigh_;
  LargestChildren storedTop_;
};

struct Tile {
  std::string name;
  std::string field;
  Address address = 0;
  uint64_t retainedBytes = 0;
  std::vector<uint32_t> children;
  Node node = kRootNode;  ///< Its object; of several, the one that retains most.
};

/// The top of the dominator tree, as far down as a treemap could show it: a list of tiles, the root
/// first. An object's children that are too small to show share one tile for each class.
std::vector<Tile> tilesOf(const DominatorTree& tree);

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
