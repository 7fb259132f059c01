#pragma once

#include "analysis/graph/object_graph.h"
#include "analysis/histogram.h"

namespace jddr {

/// A live object's place in the order of marking. An object comes after the one that led to it.
using Node = uint32_t;
/// Stands for all the roots.
constexpr Node kRootNode = 0;

/// Changes a marking, to look for other paths than the shortest strong one.
struct MarkingLimits {
  SlotFilter filter = SlotFilter::strong;
  bool lastingRootsOnly = false;
  ObjectId barrier = kNoObject;      ///< Is not marked, so no path leads through it.
  std::vector<ObjectId> goals;       ///< If there are any, marking may stop once all are marked.
  const Bitmap* barriers = nullptr;  ///< Each is as `barrier`, and takes its locals with it.
};

/// The objects that are strongly reachable, found breadth first, with a shortest path to each.
class Marking {
 public:
  Marking(const ObjectGraph& graph, Work& work, const MarkingLimits& limits = {});
  /// With no limits, and from the index if that has it.
  Marking(const ObjectGraph& graph, const StoredSections& stored, Work& work);

  void save(SectionWriter& index) const;

  const ObjectGraph& graph() const { return graph_; }
  bool isLive(ObjectId object) const { return live_.has(object); }
  const Bitmap& live() const { return live_; }
  /// The objects that more than one root or reference leads to.
  const Bitmap& shared() const { return shared_; }

  /// The nodes with a reference to an object that had been marked already.
  const Bitmap& rejoining() const { return rejoining_; }

  /// The nodes of ObjectTable::longArrays(), in order.
  const std::vector<Node>& longArrays() const { return longArrays_; }

  /// The references that could not be followed.
  const Diagnostics& damage() const { return damage_; }

  /// With kRootNode.
  uint64_t nodeCount() const { return order_.size(); }
  ObjectId objectOf(Node node) const { return order_[node]; }
  /// Of the nodes [first, end).
  std::span<const ObjectId> objectsOf(uint64_t first, uint64_t end) const {
    return {order_.begin() + first, order_.begin() + end};
  }
  /// kRootNode for a dead object. This searches every node, so ask for many objects at once.
  std::vector<Node> nodesOf(std::span<const ObjectId> objects) const;
  Node nodeOf(ObjectId object) const;

  /// The previous step of the shortest path.
  Node parentOf(Node node) const {
    return static_cast<Node>(parents_.member(firstChildren_.countBelow(uint64_t{node} + 1) - 1));
  }
  /// Whether its parent is kRootNode.
  bool isRoot(Node node) const { return node - 1 < roots_.size(); }
  /// For such a node.
  const GraphRoot& rootOf(Node node) const { return graph_.roots()[roots_[node - 1]]; }
  /// The parent of every node.
  LargeArray<Node> parents(const MemoryBudget& budget, unsigned jobs = 1) const;

 private:
  class Search;

  explicit Marking(const ObjectGraph& graph);
  void search(Work& work, const MarkingLimits& limits);

  const ObjectGraph& graph_;
  Bitmap live_;
  Bitmap shared_;
  Bitmap rejoining_;
  LargeArray<ObjectId> order_;
  std::vector<Node> longArrays_;
  std::vector<uint32_t> roots_;  ///< Indexes into ObjectGraph::roots().
  // Siblings are adjacent and in their parents' order, so two sets describe the whole tree.
  RankedSet parents_;
  RankedSet firstChildren_;
  Diagnostics damage_;
};

/// A set of objects, such as Marking::live(), by Class::index.
std::vector<Tally> tallyByClass(const ObjectGraph& graph, const Bitmap& objects);

}  // namespace jddr
