#include "analysis/graph/marking.h"

#include "analysis/graph/edge_reader.h"
#include "base/parallel.h"

namespace jddr {
namespace {

constexpr uint64_t kNodesPerTask = 4096;
constexpr uint64_t kMaxTasksPerWave = 4096;
constexpr std::string_view kMarkingSection = "marking";

}  // namespace

/// Works through the queue in waves. Tasks read references in parallel but mark in turn, so the
/// order is that of a search on one thread.
class Marking::Search {
 public:
  Search(Marking& marking, Work& work, const MarkingLimits& limits)
      : marking_(marking),
        objects_(marking.graph_.objects()),
        work_(work),
        limits_(limits),
        inlineReader_(marking.graph_, limits.filter, [this](std::span<Edge> edges) {
          for (const Edge& edge : edges) mark(static_cast<Node>(head_ + edge.from), edge.to);
        }) {}

  void run() {
    work_.progress.begin("Marking", objects_.size());
    marking_.order_[kRootNode] = kNoObject;
    for (const GraphRoot& root : marking_.graph_.roots())
      if ((root.isLasting() || !limits_.lastingRootsOnly) && !isBarred(root.holder) &&
          mark(kRootNode, root.id))
        marking_.roots_.push_back(static_cast<uint32_t>(&root - marking_.graph_.roots().data()));
    while (head_ < tail_ && !reachedGoals())
      tail_ - head_ <= kNodesPerTask ? runInline() : runWave();
    marking_.order_.truncate(tail_);
    damage_.merge(inlineReader_.damage());
    const HeapStore* store = marking_.graph_.jvm().store();
    damage_.danglingIsUsual = store != nullptr && store->mayOmitTargets();
    damage_.report(marking_.damage_);
  }

 private:
  /// Some nodes that are no long arrays, or a slice of one that is.
  struct MarkTask {
    uint64_t first = 0;
    uint64_t end = 0;
    ElementRange elements;
    std::vector<Edge> found;  ///< To objects that were not yet marked. `from` counts from `first`.
    EdgeDamage damage;
  };

  bool reachedGoals() {
    while (goalsMet_ < limits_.goals.size() && marking_.isLive(limits_.goals[goalsMet_]))
      ++goalsMet_;
    return goalsMet_ != 0 && goalsMet_ == limits_.goals.size();
  }

  bool isBarred(ObjectId object) const {
    return limits_.barriers != nullptr && object != kNoObject && limits_.barriers->has(object);
  }

  [[gnu::always_inline]] bool mark(Node parent, ObjectId object) {
    if (marking_.live_.has(object)) {
      marking_.shared_.add(object);
      marking_.rejoining_.add(parent);
      return false;
    }
    if (object == limits_.barrier || isBarred(object)) return false;
    marking_.live_.addAlone(object);
    if (parent != lastParent_) {
      marking_.parents_.append(lastParent_ = parent);
      marking_.firstChildren_.append(tail_);
    }
    if (objects_.longArrays().has(object)) [[unlikely]]
      marking_.longArrays_.push_back(static_cast<Node>(tail_));
    marking_.order_[tail_++] = object;
    return true;
  }

  /// Where the nodes from `head_` on end, or come to a long array.
  uint64_t endOfShortObjects() const {
    return longArraysRead_ == marking_.longArrays_.size() ? tail_
                                                          : marking_.longArrays_[longArraysRead_];
  }

  // A linked list gives one node at a time, for which threads would cost more than the work.
  void runInline() {
    const uint64_t end = endOfShortObjects();
    if (end == head_) return runWave();
    inlineReader_.read(marking_.objectsOf(head_, end));
    head_ = end;
    if (head_ - reported_ >= kNodesPerTask) reportProgress(head_);
  }

  void runWave() {
    std::vector<MarkTask> tasks = planWave();
    parallelInOrder(
        work_.jobs, tasks.size(), [&](size_t index) { read(tasks[index]); },
        [&](size_t index) {
          commit(std::exchange(tasks[index], {}));
          return true;
        });
  }

  std::vector<MarkTask> planWave() {
    std::vector<MarkTask> tasks;
    while (head_ < tail_ && tasks.size() < kMaxTasksPerWave) {
      const uint64_t first = head_;
      head_ = std::min(endOfShortObjects(), first + kNodesPerTask);
      if (head_ != first) {
        tasks.push_back({first, head_});
        continue;
      }
      ++longArraysRead_;
      const uint32_t length = objects_.shapeOf(marking_.order_[head_++]).length;
      for (uint64_t element = 0; element < length; element += kSliceElements)
        tasks.push_back({first, head_, {element, element + kSliceElements}});
    }
    return tasks;
  }

  void read(MarkTask& task) {
    EdgeReader reader(marking_.graph_, limits_.filter, [&](std::span<Edge> edges) {
      // The live set grows meanwhile, so each target is looked up in it only once.
      std::array<bool, EdgeReader::kBatchEdges> flags;
      std::array<Edge, EdgeReader::kBatchEdges> copies;
      std::ranges::transform(edges, flags.begin(),
                             [&](const Edge& edge) { return marking_.live_.has(edge.to); });
      std::ranges::copy(edges, copies.begin());
      const std::span marked = keepFlagged(std::span(copies.data(), edges.size()), flags.data());
      for (bool& flag : std::span(flags.data(), edges.size())) flag = !flag;
      const std::span found = marked.empty() ? edges : keepFlagged(edges, flags.data());
      task.found.insert(task.found.end(), found.begin(), found.end());
      marking_.rejoining_.addEach(marked, [&](const Edge& edge) { return task.first + edge.from; });
      const auto isUnshared = [&](const Edge& edge) { return !marking_.shared_.has(edge.to); };
      for (const Edge& edge : keepIf(marked, isUnshared)) marking_.shared_.add(edge.to);
    });
    reader.read(marking_.objectsOf(task.first, task.end), task.elements);
    task.damage = reader.damage();
  }

  void commit(const MarkTask& task) {
    for (const Edge& edge : task.found) mark(static_cast<Node>(task.first + edge.from), edge.to);
    damage_.merge(task.damage);
    reportProgress(task.end);
  }

  void reportProgress(uint64_t done) {
    work_.progress.advance(done - std::exchange(reported_, done));
  }

  Marking& marking_;
  const ObjectTable& objects_;
  Work& work_;
  const MarkingLimits& limits_;
  EdgeReader inlineReader_;
  EdgeDamage damage_;
  uint64_t head_ = 1;  ///< The first node whose references are still to be read.
  uint64_t tail_ = 1;
  uint64_t reported_ = 1;
  size_t longArraysRead_ = 0;
  size_t goalsMet_ = 0;
  Node lastParent_ = UINT32_MAX;
};

Marking::Marking(const ObjectGraph& graph)
    : graph_(graph),
      live_({}, 0),
      shared_({}, 0),
      rejoining_({}, 0),
      order_(MemoryBudget()),
      parents_(MemoryBudget()),
      firstChildren_(MemoryBudget()) {}

Marking::Marking(const ObjectGraph& graph, Work& work, const MarkingLimits& limits)
    : Marking(graph) {
  search(work, limits);
  work.diagnostics.merge(damage_);
}

Marking::Marking(const ObjectGraph& graph, const StoredSections& stored, Work& work)
    : Marking(graph) {
  if (!stored.load(kMarkingSection, graph.fingerprint(), work, live_, shared_, rejoining_, order_,
                   longArrays_, roots_, parents_, firstChildren_, damage_))
    search(work, {});
  work.diagnostics.merge(damage_);
}

void Marking::save(SectionWriter& index) const {
  index.section(kMarkingSection, graph_.fingerprint(), live_, shared_, rejoining_, order_,
                longArrays_, roots_, parents_, firstChildren_, damage_);
}

void Marking::search(Work& work, const MarkingLimits& limits) {
  const MemoryBudget budget = graph_.objects().budget(work);
  live_ = Bitmap(budget, graph_.objects().size());
  shared_ = Bitmap::sparse(budget, graph_.objects().size());
  rejoining_ = Bitmap::sparse(budget, uint64_t{graph_.objects().size()} + 1);
  order_ = LargeArray<ObjectId>(budget, uint64_t{graph_.objects().size()} + 1);
  parents_ = RankedSet(budget);
  firstChildren_ = RankedSet(budget);
  Search(*this, work, limits).run();
  parents_.shrinkToFit();
  firstChildren_.shrinkToFit();
}

Node Marking::nodeOf(ObjectId object) const {
  if (!isLive(object)) return kRootNode;
  return static_cast<Node>(std::ranges::find(order_, object) - order_.begin());
}

std::vector<Node> Marking::nodesOf(std::span<const ObjectId> objects) const {
  Bitmap wanted({}, graph_.objects().size());
  for (const ObjectId object : objects)
    if (isLive(object)) wanted.addAlone(object);
  const uint64_t count = wanted.count();
  std::unordered_map<ObjectId, Node> found;
  for (Node node = 1; found.size() < count; ++node)
    if (wanted.has(order_[node])) found.emplace(order_[node], node);
  std::vector<Node> nodes;
  nodes.reserve(objects.size());
  for (const ObjectId object : objects) nodes.push_back(found[object]);
  return nodes;
}

LargeArray<Node> Marking::parents(const MemoryBudget& budget, unsigned jobs) const {
  constexpr uint64_t kNodesAtOnce = 1 << 19;
  LargeArray<Node> parents(budget, nodeCount());
  parallelFor(jobs, (nodeCount() + kNodesAtOnce - 1) / kNodesAtOnce, [&](size_t part) {
    const uint64_t first = std::max<uint64_t>(part * kNodesAtOnce, 1);
    const uint64_t end = std::min((part + 1) * kNodesAtOnce, nodeCount());
    if (first == end) return;
    RankedSet::Cursor cursor(parents_);
    uint32_t family = firstChildren_.countBelow(first + 1) - 1;
    auto parent = static_cast<Node>(cursor.member(family));
    for (uint64_t node = first; node < end; ++node) {
      if (node != first && firstChildren_.has(node))
        parent = static_cast<Node>(cursor.member(++family));
      parents[node] = parent;
    }
  });
  return parents;
}

std::vector<Tally> tallyByClass(const ObjectGraph& graph, const Bitmap& objects) {
  std::vector<Tally> tallies(graph.jvm().classes().all().size());
  objects.forEach([&](ObjectId object) {
    const ObjectShape& shape = graph.objects().shapeOf(object);
    tallies[shape.classIndex] += {1, shape.bytes};
  });
  return tallies;
}

}  // namespace jddr
