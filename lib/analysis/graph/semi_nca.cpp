#include "analysis/graph/dominator_tree.h"

namespace jddr {
namespace {

using Numbers = LargeArray<uint32_t>;

constexpr uint32_t kNodesPerTick = 1 << 16;

void tick(Progress& progress, uint64_t node) {
  if (node % kNodesPerTick == 0) progress.advance(kNodesPerTick);
}

/// A list of values for each key.
class Adjacency {
 public:
  /// `forEach(add)` calls `add(key, value)` for each pair. It is run twice.
  template <class ForEach>
  Adjacency(const MemoryBudget& budget, uint64_t keyCount, const ForEach& forEach)
      : starts_(budget, keyCount + 1), values_(budget) {
    forEach([&](uint32_t key, uint32_t) { ++starts_[key]; });
    for (uint64_t key = 0; key < keyCount; ++key) starts_[key + 1] += starts_[key];
    values_ = Numbers(budget, starts_[keyCount]);
    forEach([&](uint32_t key, uint32_t value) { values_[--starts_[key]] = value; });
  }

  std::span<const uint32_t> operator[](uint32_t key) const {
    return {values_.begin() + starts_[key], values_.begin() + starts_[uint64_t{key} + 1]};
  }

 private:
  LargeArray<uint64_t> starts_;
  Numbers values_;
};

/// The graph, whose nodes a depth-first search renumbers.
class SemiNca {
 public:
  SemiNca(Numbers treeParents, LargeArray<Edge> edges, const MemoryBudget& budget,
          Progress& progress)
      : budget_(budget),
        progress_(progress),
        count_(static_cast<uint32_t>(treeParents.size())),
        treeParents_(std::move(treeParents)),
        edges_(std::move(edges)),
        numbers_(budget, count_),
        parents_(budget, count_) {}

  Numbers solve() {
    progress_.begin("Finding the last dominators", 3 * uint64_t{count_});
    searchDepthFirst();
    raiseParents(semidominators());
    Numbers nodes(budget_, count_);
    for (uint32_t node = 0; node < count_; ++node) nodes[numbers_[node]] = node;
    for (uint32_t& number : numbers_) number = nodes[parents_[number]];
    return std::move(numbers_);
  }

 private:
  template <class Visit>
  void forEachEdge(const Visit& visit) const {
    for (const Edge& edge : edges_) visit(edge.from, edge.to);
    for (uint32_t node = 1; node < count_; ++node) visit(treeParents_[node], node);
  }

  void searchDepthFirst() {
    struct Visiting {
      uint32_t node;
      uint32_t successorsDone;
    };
    const Adjacency successors(budget_, count_, [&](const auto& add) { forEachEdge(add); });
    LargeArray<Visiting> stack(budget_, count_);
    uint32_t numbered = 0;
    for (uint64_t depth = 1; depth != 0;) {
      Visiting& top = stack[depth - 1];
      if (top.successorsDone == successors[top.node].size()) {
        --depth;
        continue;
      }
      const uint32_t next = successors[top.node][top.successorsDone++];
      if (next == 0 || numbers_[next] != 0) continue;
      numbers_[next] = ++numbered;
      parents_[numbered] = numbers_[top.node];
      stack[depth++] = {next, 0};
      tick(progress_, numbered);
    }
  }

  /// The forest of the nodes that are done. `least` is over the path up to, not with, `ancestor`.
  struct ForestLink {
    uint32_t ancestor;
    uint32_t least;
  };

  // The least semidominator on the way up from `node` to one that is not done. It halves the path.
  static uint32_t leastAbove(LargeArray<ForestLink>& forest, uint32_t node, uint32_t current) {
    uint32_t least = node;
    while (node > current) {
      ForestLink& link = forest[node];
      if (link.ancestor > current)
        link = {forest[link.ancestor].ancestor, std::min(link.least, forest[link.ancestor].least)};
      least = std::min(least, link.least);
      node = link.ancestor;
    }
    return least;
  }

  Numbers semidominators() {
    const Adjacency predecessors(budget_, count_, [&](const auto& add) {
      forEachEdge([&](uint32_t from, uint32_t to) {
        if (numbers_[from] != parents_[numbers_[to]]) add(numbers_[to], numbers_[from]);
      });
    });
    edges_.truncate(0);
    treeParents_.truncate(0);
    Numbers semis(budget_, count_);
    LargeArray<ForestLink> forest(budget_, count_);
    for (uint32_t node = count_ - 1; node != 0; --node) {
      uint32_t semi = parents_[node];
      for (const uint32_t predecessor : predecessors[node])
        semi = std::min(semi, leastAbove(forest, predecessor, node));
      semis[node] = semi;
      forest[node] = {parents_[node], semi};
      tick(progress_, node);
    }
    return semis;
  }

  // A node's dominator is the nearest dominator of its parent that is not below its semidominator.
  // Myers's jump pointers keep that climb logarithmic where a long chain has many leaves.
  void raiseParents(const Numbers& semis) {
    struct Jump {
      uint32_t target;
      uint32_t length;
    };
    LargeArray<Jump> jumps(budget_, count_);
    for (uint32_t node = 1; node < count_; ++node) {
      uint32_t above = parents_[node];
      while (above > semis[node])
        above = jumps[above].target >= semis[node] ? jumps[above].target : parents_[above];
      parents_[node] = above;
      const Jump first = jumps[above];
      const Jump second = jumps[first.target];
      jumps[node] = first.length == second.length ? Jump{second.target, 2 * first.length + 1}
                                                  : Jump{above, 1};
      tick(progress_, node);
    }
  }

  const MemoryBudget& budget_;
  Progress& progress_;
  uint32_t count_;
  Numbers treeParents_;
  LargeArray<Edge> edges_;
  Numbers numbers_;  ///< By node.
  Numbers parents_;  ///< By number: in the search's tree, and at last in the dominator tree.
};

}  // namespace

LargeArray<uint32_t> semiNcaDominators(LargeArray<uint32_t> treeParents, LargeArray<Edge> edges,
                                       const MemoryBudget& budget, Progress& progress) {
  return SemiNca(std::move(treeParents), std::move(edges), budget, progress).solve();
}

}  // namespace jddr
