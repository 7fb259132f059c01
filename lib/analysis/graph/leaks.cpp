#include "analysis/graph/leaks.h"

#include <fmt/format.h>

#include <array>
#include <map>

#include "analysis/graph/owners.h"
#include "analysis/threads/thread_set.h"
#include "base/parallel.h"
#include "base/text.h"

namespace jddr {
namespace {

constexpr size_t kMaxSuspects = 100;
// So many large objects that are held in the same way are the shards of one thing.
constexpr size_t kFewestShards = 4;
// A loader's suspect takes in what is below it, unless one such thing is most of its size.
constexpr double kOwnCauseShare = 0.7;

struct Candidate {
  SuspectKind kind = SuspectKind::accumulation;
  Node largest = kRootNode;
  uint64_t instances = 0;
  uint64_t retainedBytes = 0;  ///< Before other suspects have taken their parts.
  std::vector<Node> members;
  /// The classes whose small top-level objects are members too. They may be millions.
  std::vector<uint32_t> classes;
  std::string definedClass;  ///< For `classLoaders`.

  bool isAlwaysNamed() const { return !definedClass.empty(); }
};

/// Calls `visit(first, shapeIndexes)` for runs of nodes, in order. The shapes are found in
/// parallel.
template <class Visit>
void forEachNodeInOrder(const Marking& marking, Work& work, const Visit& visit) {
  constexpr uint64_t kRunNodes = 1 << 14;
  std::vector<std::vector<uint32_t>> runs((marking.nodeCount() - 1 + kRunNodes - 1) / kRunNodes);
  const auto findShapes = [&](size_t run) {
    const uint64_t first = 1 + run * kRunNodes;
    const auto objects = marking.objectsOf(first, std::min(first + kRunNodes, marking.nodeCount()));
    runs[run].resize(objects.size());
    marking.graph().objects().findShapeIndexes(objects, runs[run].data());
  };
  parallelInOrder(work.jobs, runs.size(), findShapes, [&](size_t run) {
    visit(static_cast<Node>(1 + run * kRunNodes), std::exchange(runs[run], {}));
    work.progress.advance(0);
    return true;
  });
}

class SuspectFinder {
 public:
  SuspectFinder(const DominatorTree& tree, Work& work, double minShare)
      : tree_(tree),
        graph_(tree.graph()),
        work_(work),
        minBytes_(std::max<uint64_t>(shareOf(tree.liveBytes(), minShare), 1)) {}

  std::vector<LeakSuspect> find() {
    const std::vector<RepeatedLoaders> loaders = findRepeatedLoaders(tree_.marking());
    const std::vector<Node> points = accumulationPoints(tree_, minBytes_);
    std::vector<Candidate> numerous = numerousInstances();
    std::vector<Node> all = points;
    for (const RepeatedLoaders& group : loaders)
      for (const LoaderCopy& copy : group.copies) all.push_back(copy.loader);
    for (const Candidate& each : numerous) all.push_back(each.largest);
    Owners owners(tree_, all, work_);

    for (const RepeatedLoaders& group : loaders) addLoaders(group, owners);
    addAccumulations(points, owners);
    addInstances(std::move(numerous), owners);
    keepLargest();

    work_.progress.begin("Describing suspects", candidates_.size());
    const std::vector<Histogram> holdings = shareOut();
    std::vector<LeakSuspect> suspects;
    for (size_t index = 0; index < candidates_.size(); ++index) {
      if (holdings[index].total.bytes >= minBytes_ || candidates_[index].isAlwaysNamed())
        suspects.push_back(describe(candidates_[index], holdings[index], owners));
      work_.progress.advance(1);
    }
    std::ranges::stable_sort(suspects, std::greater(), &LeakSuspect::retainedBytes);
    return suspects;
  }

 private:
  void count(Candidate& candidate, Node node) const {
    if (candidate.instances++ == 0 ||
        tree_.retainedBytes(node) > tree_.retainedBytes(candidate.largest))
      candidate.largest = node;
    candidate.retainedBytes += tree_.retainedBytes(node);
  }

  /// Nothing for a class that nothing could free.
  std::optional<uint32_t> classIfSmallAtTop(Node node) const {
    if (tree_.dominatorOf(node) != kRootNode || tree_.retainedBytes(node) >= minBytes_)
      return std::nullopt;
    const Marking& marking = tree_.marking();
    if (marking.isRoot(node) && marking.rootOf(node).kind == RootKind::systemClass)
      return std::nullopt;
    return graph_.objects().shapeOf(marking.objectOf(node)).classIndex;
  }

  std::vector<Candidate> numerousInstances() const {
    std::vector<Candidate> byClass(graph_.jvm().classes().all().size(), {SuspectKind::instances});
    for (Node node = 1; node < tree_.marking().nodeCount(); ++node)
      if (tree_.dominatorOf(node) == kRootNode)
        if (const auto index = classIfSmallAtTop(node)) count(byClass[*index], node);
    for (uint32_t index = 0; index < byClass.size(); ++index)
      if (byClass[index].instances != 0) byClass[index].classes = {index};
    std::erase_if(byClass, [&](const Candidate& each) { return each.retainedBytes < minBytes_; });
    return byClass;
  }

  void addLoaders(const RepeatedLoaders& group, Owners& owners) {
    std::map<uint64_t, Candidate> byWay;
    for (const LoaderCopy& copy : group.copies) {
      // The way to a loader may pass its own classes, and these loaders have none in common.
      const Owners::Cause cause = owners.causeOf(copy.loader);
      Candidate& candidate = byWay[group.definedClass.empty() ? cause.anchor : cause.way];
      count(candidate, copy.loader);
      // An instance reaches its class before the loader, so a loader need not dominate its classes.
      candidate.members.push_back(copy.loader);
      for (const Node klass : copy.classes) {
        candidate.members.push_back(klass);
        if (tree_.dominatorOf(klass) < copy.loader)
          candidate.retainedBytes += tree_.retainedBytes(klass);
      }
    }
    for (auto& [way, candidate] : byWay) {
      candidate.kind = SuspectKind::classLoaders;
      candidate.definedClass = group.definedClass;
      candidates_.push_back(std::move(candidate));
    }
  }

  void addAccumulations(const std::vector<Node>& points, Owners& owners) {
    std::unordered_map<Node, uint64_t> loaderBytes;
    for (const Candidate& each : candidates_)
      if (each.isAlwaysNamed() || each.retainedBytes >= minBytes_)
        for (const Node member : each.members) loaderBytes[member] = each.retainedBytes;
    const auto isOfLeakedLoader = [&](Node point) {
      for (Node node = point; node != kRootNode; node = tree_.dominatorOf(node))
        if (const auto found = loaderBytes.find(node); found != loaderBytes.end())
          return node == point ||
                 tree_.retainedBytes(point) < shareOf(found->second, kOwnCauseShare);
      return false;
    };
    std::map<uint64_t, std::vector<Node>> byWay;
    for (const Node point : points)
      if (!isOfLeakedLoader(point)) byWay[owners.causeOf(point).way].push_back(point);

    for (const auto& [way, nodes] : byWay) {
      Candidate all{nodes.size() == 1 ? SuspectKind::accumulation : SuspectKind::instances};
      all.members = nodes;
      for (const Node node : nodes) count(all, node);
      const bool isOneCause =
          nodes.size() >= kFewestShards || owners.causeOf(nodes[0]).passesThreadLocal ||
          std::ranges::any_of(nodes,
                              [&](Node node) { return tree_.retainedBytes(node) < minBytes_; });
      if (isOneCause) {
        candidates_.push_back(std::move(all));
        continue;
      }
      for (const Node node : nodes)
        candidates_.push_back(
            {SuspectKind::accumulation, node, 1, tree_.retainedBytes(node), {node}});
    }
  }

  /// The keys, values and nodes of one cache may each have two referrers, and so be at the top.
  void addInstances(std::vector<Candidate> numerous, Owners& owners) {
    std::ranges::stable_sort(numerous, std::greater(), &Candidate::retainedBytes);
    std::map<ObjectId, size_t> byAnchor;
    for (Candidate& each : numerous) {
      const auto [known, isNew] =
          byAnchor.try_emplace(owners.causeOf(each.largest).anchor, candidates_.size());
      if (isNew) {
        candidates_.push_back(std::move(each));
        continue;
      }
      candidates_[known->second].classes.push_back(each.classes[0]);
      candidates_[known->second].retainedBytes += each.retainedBytes;
    }
  }

  void keepLargest() {
    std::erase_if(candidates_, [&](const Candidate& each) {
      return each.retainedBytes < minBytes_ && !each.isAlwaysNamed();
    });
    std::ranges::stable_sort(candidates_, [&](const Candidate& left, const Candidate& right) {
      return std::pair(right.retainedBytes, left.largest) <
             std::pair(left.retainedBytes, right.largest);
    });
    if (candidates_.size() <= kMaxSuspects) return;
    work_.diagnostics.warn(fmt::format("only the largest {} of {} leak suspects are described",
                                       kMaxSuspects, candidates_.size()));
    candidates_.resize(kMaxSuspects);
  }

  /// Each object goes to the nearest member that dominates it, so that no two suspects overlap.
  std::vector<Histogram> shareOut() const {
    if (candidates_.empty()) return {};
    const Marking& marking = tree_.marking();
    const ObjectTable& objects = graph_.objects();
    const Classes& classes = graph_.jvm().classes();
    // Each holds 1 + a candidate's index, or 0.
    LargeArray<uint8_t> ofNode(objects.budget(work_), marking.nodeCount());
    std::vector<uint8_t> ofClass(classes.all().size());
    for (size_t index = 0; index < candidates_.size(); ++index) {
      for (const Node member : candidates_[index].members)
        ofNode[member] = static_cast<uint8_t>(index + 1);
      for (const uint32_t klass : candidates_[index].classes)
        ofClass[klass] = static_cast<uint8_t>(index + 1);
    }
    // By candidate, and then by shape.
    std::vector<std::vector<uint32_t>> counts(candidates_.size() + 1,
                                              std::vector<uint32_t>(objects.shapes().size()));
    forEachNodeInOrder(marking, work_, [&](Node node, std::span<const uint32_t> shapes) {
      uint8_t* const owners = ofNode.begin();
      for (const uint32_t shape : shapes) {
        uint8_t owner = owners[node];
        if (owner == 0) {
          const Node dominator = tree_.dominatorOf(node);
          const auto klass = dominator == kRootNode ? classIfSmallAtTop(node) : std::nullopt;
          owner = klass ? ofClass[*klass] : owners[dominator];
        }
        owners[node++] = owner;
        ++counts[owner][shape];
      }
    });
    std::vector<Histogram> holdings;
    for (size_t index = 1; index < counts.size(); ++index) {
      std::vector<Tally> tallies(classes.all().size());
      for (size_t shape = 0; shape < objects.shapes().size(); ++shape) {
        const uint64_t count = counts[index][shape];
        tallies[objects.shapes()[shape].classIndex] +=
            {count, count * objects.shapes()[shape].bytes};
      }
      holdings.push_back(makeHistogram(classes, tallies));
    }
    return holdings;
  }

  LeakSuspect describe(const Candidate& candidate, const Histogram& holds,
                       const Owners& owners) const {
    LeakSuspect suspect{
        candidate.kind,
        tree_.object(candidate.largest),
        candidate.instances,
        holds.total.bytes,
        static_cast<double>(holds.total.bytes) / static_cast<double>(tree_.liveBytes()),
        {},
        holds,
        owners.pathOf(candidate.largest)};
    suspect.summary = summaryOf(suspect, candidate) + holderOf(suspect);
    return suspect;
  }

  std::string summaryOf(const LeakSuspect& suspect, const Candidate& candidate) const {
    const std::string size = fmt::format("{} ({:.1f}% of the live heap)",
                                         humanBytes(suspect.retainedBytes), suspect.share * 100);
    const std::string& name = suspect.object.klass->name;
    const std::string count = withCommas(suspect.instances);
    if (suspect.kind == SuspectKind::instances)
      return fmt::format("{} instances of {}, {}, retain {}.", count, name,
                         candidate.classes.empty()       ? "all held in the same way"
                         : candidate.classes.size() == 1 ? "with no one owner"
                                                         : "and others that are held with them",
                         size);
    if (suspect.kind == SuspectKind::classLoaders && suspect.instances == 1 &&
        candidate.isAlwaysNamed())
      return fmt::format("A live {} defines {}, as another does; with its classes it retains {}.",
                         name, candidate.definedClass, size);
    if (suspect.kind == SuspectKind::classLoaders)
      return fmt::format(
          "{} live {} loaders each define {}; with their classes they retain {}.", count, name,
          candidate.isAlwaysNamed() ? candidate.definedClass : "classes of their own", size);
    if (const Class* mirrored = graph_.mirroredBy(graph_.find(suspect.object.address)))
      return fmt::format("The statics of {} retain {}.", mirrored->name, size);
    if (const std::string& note = suspect.path.steps.back().note; note.starts_with("thread "))
      return fmt::format("The {} retains {}, with its locals.", note, size);
    return fmt::format("One {} retains {}.", name, size);
  }

  /// Where a thread is behind it, which a path's classes and fields do not tell.
  static std::string holderOf(const LeakSuspect& suspect) {
    const RootPath& path = suspect.path;
    std::string holder;
    if (path.root.thread != nullptr && !path.root.isLasting())
      holder = fmt::format("a local of thread \"{}\"", labelOf(*path.root.thread));
    for (const PathStep& step : path.steps) {
      // A running thread is a root; further down, a Thread is an object like any other.
      const bool isHoldingThread = &step == &path.steps.front() && path.steps.size() > 1;
      if (step.note.empty() || (step.note.starts_with("thread ") && !isHoldingThread)) continue;
      holder = step.note.starts_with("thread ") || holder.empty()
                   ? step.note
                   : fmt::format("{}, of {}", step.note, holder);
    }
    if (holder.empty()) return holder;
    return fmt::format(" {} held by {}.", suspect.instances == 1 ? "It is" : "The largest is",
                       holder);
  }

  const DominatorTree& tree_;
  const ObjectGraph& graph_;
  Work& work_;
  uint64_t minBytes_;
  std::vector<Candidate> candidates_;
};

}  // namespace

std::string_view nameOf(SuspectKind kind) {
  constexpr std::array kNames = {"accumulation", "instances", "class_loaders"};
  return kNames.at(static_cast<size_t>(kind));
}

std::vector<LeakSuspect> findLeakSuspects(const DominatorTree& tree, Work& work, double minShare) {
  return SuspectFinder(tree, work, minShare).find();
}

}  // namespace jddr
