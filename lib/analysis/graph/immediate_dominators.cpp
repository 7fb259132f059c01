#include "analysis/graph/immediate_dominators.h"

#include "analysis/graph/semi_nca.h"

namespace jddr {
namespace {

constexpr unsigned kMaxPasses = 6;
constexpr unsigned kMaxRipplesPerPass = 24;
constexpr unsigned kMaxClimb = 128;
// Semi-NCA takes over once no more than one object in this many has an edge to an unsettled one.
constexpr uint64_t kFewEnough = 32;

/// The tree while it is hoisted. Any thread may read it and raise a node in it.
struct Hoisting {
  Hoisting(const Marking& marking, Work& work)
      : marking(marking),
        budget(marking.graph().objects().budget(work)),
        objectCount(marking.graph().objects().size()),
        parents(marking.parents(budget)),
        nodes(budget, objectCount),
        unsettled(budget, marking.shared()),
        sources(budget, objectCount),
        moved(budget, objectCount),
        opened(budget, marking.nodeCount()),
        abandoned(budget, marking.nodeCount()) {
    forEachRange(work, marking.nodeCount() - 1, [&](uint64_t first, uint64_t end) {
      for (auto node = static_cast<Node>(first + 1); node <= end; ++node)
        nodes[marking.objectOf(node)] = node;
    });
    for (const GraphRoot& root : marking.graph().roots()) unsettled.removeAlone(root.id);
  }

  Node parentOf(Node node) const { return __atomic_load_n(&parents[node], __ATOMIC_RELAXED); }

  // Rivals for one node all offer its ancestors in the marking's tree, so the least is highest.
  void raise(Node node, Node ancestor) {
    for (Node parent = parentOf(node); ancestor < parent;) {
      if (__atomic_compare_exchange_n(&parents[node], &parent, ancestor, true, __ATOMIC_RELAXED,
                                      __ATOMIC_RELAXED))
        return moved.add(marking.objectOf(node));
    }
  }

  /// For a climb that was given up: it might have passed any ancestor.
  void abandon(Node node) {
    for (; node != kRootNode && !abandoned.has(node); node = parentOf(node)) {
      abandoned.add(node);
      opened.add(node);
    }
  }

  const Marking& marking;
  MemoryBudget budget;
  uint32_t objectCount;
  LargeArray<Node> parents;
  LargeArray<Node> nodes;  ///< By object.
  // Sets of objects.
  Bitmap unsettled;
  Bitmap sources;  ///< Those that the last pass found to refer to an unsettled one.
  Bitmap moved;
  // Sets of nodes.
  Bitmap opened;  ///< Those that an edge was found to enter from outside, in this pass.
  Bitmap abandoned;
};

/// Keeps the edges to unsettled objects, with nodes for their ends.
std::span<Edge> unsettledEdges(Hoisting& tree, std::span<Edge> edges) {
  size_t kept = 0;
  for (const Edge edge : edges) {
    edges[kept] = edge;
    kept += tree.unsettled.has(edge.to) ? 1U : 0U;
  }
  edges = edges.first(kept);
  for (const Edge& edge : edges) {
    tree.nodes.prefetch(edge.to);
    tree.sources.add(edge.from);
  }
  for (Edge& edge : edges) {
    edge = {tree.nodes[edge.from], tree.nodes[edge.to]};
    tree.parents.prefetch(edge.from);
    tree.parents.prefetch(edge.to);
  }
  return edges;
}

class HoistingSink : public EdgeSink {
 public:
  explicit HoistingSink(Hoisting& tree) : tree_(tree) {}

  // The climbs of a batch take their steps in turn, so that their cache misses overlap.
  void add(std::span<Edge> edges) override {
    for (const Edge& edge : unsettledEdges(tree_, edges)) {
      const Node parent = tree_.parentOf(edge.to);
      if (parent != kRootNode && parent != edge.from && !tree_.abandoned.has(parent))
        climbs_.push_back({edge.to, edge.from, parent});
    }
    for (unsigned steps = 0; steps < kMaxClimb && !climbs_.empty(); ++steps) {
      size_t kept = 0;
      for (Climb climb : climbs_)
        if (step(climb)) climbs_[kept++] = climb;
      climbs_.resize(kept);
    }
    for (const Climb& climb : climbs_) tree_.abandon(climb.targetSide);
    climbs_.clear();
  }

 private:
  struct Climb {
    Node target;
    Node sourceSide;
    Node targetSide;
  };

  /// Returns false once the two sides have met.
  bool step(Climb& climb) {
    if (climb.sourceSide > climb.targetSide) {
      climb.sourceSide = tree_.parentOf(climb.sourceSide);
    } else {
      tree_.opened.add(climb.targetSide);
      climb.targetSide = tree_.parentOf(climb.targetSide);
    }
    if (climb.sourceSide == climb.targetSide || climb.targetSide == kRootNode) {
      tree_.raise(climb.target, climb.targetSide);
      return false;
    }
    tree_.parents.prefetch(std::max(climb.sourceSide, climb.targetSide));
    return true;
  }

  Hoisting& tree_;
  std::vector<Climb> climbs_;
};

void hoistFrom(Hoisting& tree, const Bitmap& sources, Work& work) {
  tree.moved.clear();
  scanEdges(tree.marking.graph(), &sources, SlotFilter::strong, work, "Finding dominators",
            [&] { return std::make_unique<HoistingSink>(tree); });
}

void settle(Hoisting& tree, Work& work) {
  forEachRange(work, tree.objectCount, [&](uint64_t first, uint64_t end) {
    std::vector<ObjectId> objects;
    std::vector<Node> parents;
    tree.unsettled.forEach(first, end, [&](ObjectId object) { objects.push_back(object); });
    parents.reserve(objects.size());
    for (const ObjectId object : objects) parents.push_back(tree.parents[tree.nodes[object]]);
    for (size_t i = 0; i < objects.size(); ++i)
      if (!tree.opened.has(parents[i])) tree.unsettled.removeAlone(objects[i]);
  });
}

// A node that moved may now pull up what it refers to. Following only those is cheap.
void ripple(Hoisting& tree, Work& work) {
  for (unsigned round = 0; round < kMaxRipplesPerPass && tree.moved.count() != 0; ++round)
    hoistFrom(tree, Bitmap(tree.budget, tree.moved), work);
}

void hoist(Hoisting& tree, Work& work) {
  const uint64_t few = tree.marking.nodeCount() / kFewEnough;
  for (unsigned pass = 0; pass < kMaxPasses; ++pass) {
    const Bitmap sources(tree.budget, pass == 0 ? tree.marking.live() : tree.sources);
    tree.sources.clear();
    tree.opened.clear();
    tree.abandoned.clear();
    hoistFrom(tree, sources, work);
    settle(tree, work);
    if (tree.moved.count() == 0 || tree.unsettled.count() == 0 || tree.sources.count() <= few)
      return;
    // The first pass moves most of what is shared, so its ripple would be another whole pass.
    if (pass != 0) ripple(tree, work);
  }
}

/// Gathers the edges that still matter. A settled node needs only the edge from its dominator.
class RemainderSink : public EdgeSink {
 public:
  RemainderSink(Hoisting& tree, LargeArray<Edge>& remainder) : tree_(tree), remainder_(remainder) {}

  void add(std::span<Edge> edges) override {
    for (Edge edge : unsettledEdges(tree_, edges)) {
      const Node parent = tree_.parents[edge.to];
      edge.from = lifted(edge.from, parent);
      Edge& recent = recent_[(edge.from * 31 + edge.to) % recent_.size()];
      if (edge.from != parent && edge.from != edge.to && edge != recent)
        found_.push_back(recent = edge);
    }
  }

  void commit() override {
    for (const Edge& edge : found_) remainder_.append(edge);
  }

 private:
  // An edge may as well start at its source's dominator, if that cannot dominate the target. This
  // makes one edge of the millions that lead from a collection's elements to a shared object.
  Node lifted(Node source, Node targetParent) const {
    constexpr unsigned kMaxLifts = 8;
    for (unsigned lifts = 0; lifts < kMaxLifts; ++lifts) {
      if (tree_.parents[source] <= targetParent ||
          tree_.unsettled.has(tree_.marking.objectOf(source)))
        break;
      source = tree_.parents[source];
    }
    return source;
  }

  Hoisting& tree_;
  LargeArray<Edge>& remainder_;
  std::vector<Edge> found_;
  std::array<Edge, 256> recent_{};
};

LargeArray<Edge> remainingEdges(Hoisting& tree, Work& work) {
  LargeArray<Edge> edges(tree.budget);
  if (tree.unsettled.count() == 0) return edges;
  scanEdges(tree.marking.graph(), &tree.sources, SlotFilter::strong, work, "Finding dominators",
            [&] { return std::make_unique<RemainderSink>(tree, edges); });
  edges.truncate(edges.size());
  return edges;
}

/// Runs Semi-NCA on the part of the tree that lies above the ends of `edges`.
void finishExactly(LargeArray<Node>& parents, LargeArray<Edge> edges, const MemoryBudget& budget,
                   Progress& progress) {
  Bitmap involved(budget, parents.size());
  for (const Edge& edge : edges)
    for (Node node : {edge.from, edge.to})
      for (; !involved.has(node); node = parents[node]) involved.addAlone(node);
  RankedSet members(budget);
  involved.forEach([&](Node node) { members.append(node); });

  LargeArray<uint32_t> treeParents(budget, members.size());
  involved.forEach(
      [&](Node node) { treeParents[members.rankOf(node)] = members.rankOf(parents[node]); });
  for (Edge& edge : edges) edge = {members.rankOf(edge.from), members.rankOf(edge.to)};
  const auto exact = semiNcaDominators(std::move(treeParents), std::move(edges), budget, progress);
  involved.forEach([&](Node node) {
    parents[node] = static_cast<Node>(members.member(exact[members.rankOf(node)]));
  });
}

}  // namespace

LargeArray<Node> immediateDominators(const Marking& marking, Work& work) {
  auto tree = std::make_unique<Hoisting>(marking, work);
  hoist(*tree, work);
  LargeArray<Edge> edges = remainingEdges(*tree, work);
  LargeArray<Node> parents = std::move(tree->parents);
  tree.reset();
  if (!edges.empty())
    finishExactly(parents, std::move(edges), marking.graph().objects().budget(work), work.progress);
  return parents;
}

}  // namespace jddr
