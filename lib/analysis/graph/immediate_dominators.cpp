#include <numeric>

#include "analysis/graph/dominator_tree.h"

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
        parents(marking.parents(budget, work.jobs)),
        nodes(budget, objectCount),
        unsettled(budget, marking.shared()),
        sources(budget, marking.rejoining()),
        moved(budget, marking.nodeCount()),
        opened(budget, marking.nodeCount()),
        abandoned(budget, marking.nodeCount()) {
    findSources(work);
    // A local hangs below its thread, which was marked before it, unless another root has it too.
    const auto holderOf = [&](const GraphRoot& root) {
      return root.holder == kNoObject ? kRootNode : nodes[root.holder];
    };
    for (Node node = 1; marking.isRoot(node); ++node)
      parents[node] = holderOf(marking.rootOf(node));
    for (const GraphRoot& root : marking.graph().roots())
      if (parents[nodes[root.id]] != holderOf(root)) parents[nodes[root.id]] = kRootNode;
    for (const GraphRoot& root : marking.graph().roots())
      if (parents[nodes[root.id]] == kRootNode) unsettled.removeAlone(root.id);
  }

  /// Most objects have one referrer, which is their dominator. Only the rest, and the objects
  /// that refer to them, take part.
  void findSources(Work& work) {
    if (marking.shared().count() < marking.nodeCount() / kFewEnough) nodes.expectFewWrites();
    forEachRange(work, marking.nodeCount() - 1, [&](uint64_t first, uint64_t end) {
      std::vector<Node> range(end - first);
      std::iota(range.begin(), range.end(), first + 1);
      const auto takesPart = [&](Node node) { return unsettled.has(marking.objectOf(node)); };
      for (const Node node : keepIf(std::span(range), takesPart)) {
        nodes[marking.objectOf(node)] = node;
        sources.add(parents[node]);
      }
    });
    for (Node node = 1; marking.isRoot(node); ++node) nodes[marking.objectOf(node)] = node;
    sources.removeAlone(kRootNode);
  }

  void scan(const Bitmap& from, Work& work,
            const std::function<std::unique_ptr<EdgeSink>()>& makeSink) const {
    scanEdges(marking.graph(), {marking.objectsOf(0, marking.nodeCount()), marking.longArrays()},
              from, SlotFilter::strong, work, "Finding dominators", makeSink);
  }

  Node parentOf(Node node) const { return __atomic_load_n(&parents[node], __ATOMIC_RELAXED); }

  // Two threads may raise one node, and the lower ancestor may win. That does no harm: each offers
  // an ancestor in the marking's tree, and what lies between has been opened, so is tried again.
  void raise(Node node, Node ancestor) {
    __atomic_store_n(&parents[node], ancestor, __ATOMIC_RELAXED);
    moved.addAlone(node);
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
  LargeArray<Node> nodes;  ///< By object, for the roots and the shared ones.
  Bitmap unsettled;        ///< Of objects.
  // Sets of nodes.
  Bitmap sources;  ///< Those that the last pass found to refer to an unsettled object.
  Bitmap moved;    ///< Only a hint: a race may lose a member.
  Bitmap opened;   ///< Those that an edge was found to enter from outside, in this pass.
  Bitmap abandoned;
};

/// Keeps the edges to unsettled objects, with nodes for their ends.
std::span<Edge> unsettledEdges(Hoisting& tree, std::span<Edge> edges) {
  edges = keepIf(edges, [&](const Edge& edge) { return tree.unsettled.has(edge.to); });
  tree.sources.addEach(edges, [](const Edge& edge) { return edge.from; });
  for (Edge& edge : edges) edge.to = tree.nodes[edge.to];
  return edges;
}

/// Climbs from both ends of each edge to where they meet. The climbs of a batch take their steps
/// together, in short loops with few branches, so that their cache misses overlap.
class HoistingSink : public EdgeSink {
 public:
  explicit HoistingSink(Hoisting& tree) : tree_(tree) {}

  void add(std::span<Edge> edges) override {
    edges = unsettledEdges(tree_, edges);
    storage_.resize(edges.size());
    for (size_t i = 0; i < edges.size(); ++i)
      storage_[i] = {edges[i].to, edges[i].from, tree_.parentOf(edges[i].to)};
    std::span<Climb> climbs = keepIf(std::span(storage_), [&](const Climb& climb) {
      return isUnfinished(climb) && !tree_.abandoned.has(climb.targetSide);
    });
    for (unsigned steps = 0; steps < kMaxClimb && !climbs.empty(); ++steps) climbs = step(climbs);
    for (const Climb& climb : climbs) tree_.abandon(climb.targetSide);
  }

 private:
  struct Climb {
    Node target;
    Node sourceSide;
    Node targetSide;
    Node next;  ///< The parent of the deeper side.
  };

  static bool isUnfinished(const Climb& climb) {
    return std::min(climb.sourceSide ^ climb.targetSide, climb.targetSide) != 0;
  }

  /// Returns the climbs that go on. A target moves up with its side, a step at a time.
  std::span<Climb> step(std::span<Climb> climbs) {
    for (Climb& climb : climbs)
      climb.next = tree_.parentOf(std::max(climb.sourceSide, climb.targetSide));
    rising_.assign(climbs.begin(), climbs.end());
    const auto isRising = [](const Climb& climb) { return climb.targetSide > climb.sourceSide; };
    for (const Climb& climb : keepIf(std::span(rising_), isRising)) {
      tree_.opened.add(climb.targetSide);
      if (climb.next < tree_.parentOf(climb.target)) tree_.raise(climb.target, climb.next);
    }
    for (Climb& climb : climbs) {
      const bool rises = isRising(climb);
      climb.sourceSide = rises ? climb.sourceSide : climb.next;
      climb.targetSide = rises ? climb.next : climb.targetSide;
    }
    return keepIf(climbs, isUnfinished);
  }

  Hoisting& tree_;
  std::vector<Climb> storage_;
  std::vector<Climb> rising_;
};

void hoistFrom(Hoisting& tree, const Bitmap& sources, Work& work) {
  tree.moved.clear();
  tree.scan(sources, work, [&] { return std::make_unique<HoistingSink>(tree); });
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
    const Bitmap sources(tree.budget, tree.sources);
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

void addWithAncestors(Bitmap& nodes, const LargeArray<Node>& parents, Node node) {
  for (; !nodes.has(node); node = parents[node]) nodes.addAlone(node);
}

/// A node's anchor is the nearest node, from itself up, that is unsettled or above an unsettled
/// one. An edge may as well start there, for what lies between is settled, so is on the way, and
/// dominates no unsettled target. This makes one edge of the millions that lead from a
/// collection's elements to a shared object. Thread-safe.
class Anchors {
 public:
  explicit Anchors(const Hoisting& tree)
      : parents_(tree.parents),
        anchors_(Bitmap::sparse(tree.budget, parents_.size())),
        isKnown_(Bitmap::sparse(tree.budget, parents_.size())),
        known_(tree.budget, parents_.size()) {
    known_.expectFewWrites();
    tree.unsettled.forEach(
        [&](ObjectId object) { addWithAncestors(anchors_, parents_, tree.nodes[object]); });
  }

  Node of(Node source) {
    constexpr unsigned kShortClimb = 16;
    Node top = source;
    unsigned steps = 0;
    for (; !anchors_.has(top) && remembered(top) == 0; top = parents_[top]) ++steps;
    const Node anchor = anchors_.has(top) ? top : remembered(top) - 1;
    // So that a long chain is climbed only once.
    for (Node node = source; steps > kShortClimb && node != top; node = parents_[node]) {
      __atomic_store_n(&known_[node], anchor + 1, __ATOMIC_RELAXED);
      isKnown_.add(node);
    }
    return anchor;
  }

 private:
  Node remembered(Node node) const {
    return isKnown_.has(node) ? __atomic_load_n(&known_[node], __ATOMIC_RELAXED) : 0;
  }

  const LargeArray<Node>& parents_;
  Bitmap anchors_;
  Bitmap isKnown_;
  LargeArray<Node> known_;  ///< 1 + the anchor.
};

/// Gathers the edges that still matter. A settled node needs only the edge from its dominator.
class RemainderSink : public EdgeSink {
 public:
  RemainderSink(Hoisting& tree, Anchors& anchors, LargeArray<Edge>& remainder)
      : tree_(tree), anchors_(anchors), remainder_(remainder) {}

  void add(std::span<Edge> edges) override {
    for (Edge edge : unsettledEdges(tree_, edges)) {
      edge.from = anchors_.of(edge.from);
      Edge& recent = recent_[(edge.from * 31 + edge.to) % recent_.size()];
      if (edge.from != tree_.parents[edge.to] && edge.from != edge.to && edge != recent)
        found_.push_back(recent = edge);
    }
  }

  void commit() override {
    for (const Edge& edge : found_) remainder_.append(edge);
  }

 private:
  Hoisting& tree_;
  Anchors& anchors_;
  LargeArray<Edge>& remainder_;
  std::vector<Edge> found_;
  std::array<Edge, 256> recent_{};
};

LargeArray<Edge> remainingEdges(Hoisting& tree, Work& work) {
  LargeArray<Edge> edges(tree.budget);
  if (tree.unsettled.count() == 0) return edges;
  Anchors anchors(tree);
  tree.scan(tree.sources, work,
            [&] { return std::make_unique<RemainderSink>(tree, anchors, edges); });
  edges.truncate(edges.size());
  return edges;
}

/// Runs Semi-NCA on the part of the tree that lies above the ends of `edges`.
void finishExactly(LargeArray<Node>& parents, LargeArray<Edge> edges, const MemoryBudget& budget,
                   Progress& progress) {
  Bitmap involved(budget, parents.size());
  for (const Edge& edge : edges)
    for (const Node node : {edge.from, edge.to}) addWithAncestors(involved, parents, node);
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
