#include "analysis/graph/leaks.h"

#include <fmt/format.h>

#include <map>

#include "base/text.h"

namespace jddr {
namespace {

// Memory has not yet spread out under an object if its few large children retain this much of it.
constexpr double kConcentratedShare = 0.7;
// A class met this often on the way down is a link of a chain.
constexpr ptrdiff_t kChainLinks = 8;
constexpr uint32_t kMaxSuspectDepth = 256;
constexpr size_t kMaxSuspects = 100;

struct Candidate {
  SuspectKind kind = SuspectKind::accumulation;
  Node largest = kRootNode;
  uint64_t instances = 0;
  uint64_t retainedBytes = 0;
  std::vector<Node> members;  ///< Not for `instances`, which may be millions.
  std::string definedClass;   ///< For `classLoaders`.
};

uint64_t shareOf(uint64_t bytes, double share) {
  return static_cast<uint64_t>(static_cast<double>(bytes) * share);
}

/// Goes down from the large top-level objects to where their memory spreads out.
class AccumulationFinder {
 public:
  AccumulationFinder(const DominatorTree& tree, uint64_t minBytes)
      : tree_(tree),
        minBytes_(minBytes),
        outline_(tree.outline(shareOf(minBytes, kConcentratedShare), kMaxSuspectDepth)) {
    for (const Loader& loader : tree.graph().jvm().classes().loaders())
      loaders_.push_back(loader.object);
  }

  std::vector<Node> find() const {
    std::vector<Node> points;
    std::vector<uint32_t> starts = largeChildren(0);
    while (!starts.empty()) {
      std::vector<uint32_t> trail{starts.back()};
      starts.pop_back();
      const bool isChain = descend(trail);
      const std::vector<uint32_t> parts = separateParts(trail.back());
      if (!isChain && !parts.empty()) {
        starts.insert(starts.end(), parts.begin(), parts.end());
        continue;
      }
      while (trail.size() > 1 && isPartOf(trail.back(), trail[trail.size() - 2])) trail.pop_back();
      points.push_back(outline_[trail.back()].node);
    }
    return points;
  }

 private:
  uint64_t retained(uint32_t index) const { return tree_.retainedBytes(outline_[index].node); }
  const Class& classAt(uint32_t index) const { return *tree_.object(outline_[index].node).klass; }
  bool isMirror(uint32_t index) const { return classAt(index).name == "java.lang.Class"; }
  bool isLoader(uint32_t index) const {
    return std::ranges::count(loaders_, tree_.object(outline_[index].node).address) != 0;
  }

  std::vector<uint32_t> largeChildren(uint32_t index) const {
    std::vector<uint32_t> large = outline_[index].children;
    std::erase_if(large, [&](uint32_t child) { return retained(child) < minBytes_; });
    return large;
  }

  /// Follows the child that has most of the memory. Returns true if it ended at a chain's head.
  bool descend(std::vector<uint32_t>& trail) const {
    while (!outline_[trail.back()].children.empty() && separateParts(trail.back()).size() < 2) {
      const uint32_t child = outline_[trail.back()].children.front();
      if (retained(child) < shareOf(retained(trail.back()), kConcentratedShare)) break;
      const auto isAlike = [&](uint32_t index) { return &classAt(index) == &classAt(child); };
      if (std::ranges::count_if(trail, isAlike) == kChainLinks) {
        trail.erase(std::ranges::find_if(trail, isAlike) + 1, trail.end());
        return true;
      }
      trail.push_back(child);
    }
    return false;
  }

  /// The large children that are suspects of their own, as two statics of one class are. The
  /// chunks of an array and the branches of a tree are not.
  std::vector<uint32_t> separateParts(uint32_t index) const {
    std::vector<uint32_t> parts = largeChildren(index);
    if (isMirror(index) || isLoader(index)) return parts;
    const Class& klass = classAt(index);
    uint64_t bytes = 0;
    for (const uint32_t part : parts) {
      if (klass.isArray() || &classAt(part) == &klass || isNestedIn(classAt(part), klass))
        return {};
      bytes += retained(part);
    }
    if (bytes < shareOf(retained(index), kConcentratedShare)) return {};
    return parts;
  }

  static bool isNestedIn(const Class& inner, const Class& outer) {
    for (const Class* each = &outer; each != nullptr; each = each->super)
      if (inner.name.starts_with(each->name + "$")) return true;
    return false;
  }

  /// People know a map, not its table or its first node.
  bool isPartOf(uint32_t index, uint32_t owner) const {
    const Class& klass = classAt(index);
    const Class& ownerClass = classAt(owner);
    if (isMirror(owner) || ownerClass.isArray()) return false;
    return klass.isArray() || &klass == &ownerClass ||
           (ownerClass.name.starts_with("java.") && isNestedIn(klass, ownerClass));
  }

  const DominatorTree& tree_;
  uint64_t minBytes_;
  std::vector<OutlineNode> outline_;
  std::vector<Address> loaders_;
};

void addMember(Candidate& candidate, const DominatorTree& tree, Node node) {
  if (candidate.instances++ == 0 ||
      tree.retainedBytes(node) > tree.retainedBytes(candidate.largest))
    candidate.largest = node;
  candidate.retainedBytes += tree.retainedBytes(node);
}

uint32_t classIndexOf(const DominatorTree& tree, Node node) {
  return tree.graph().objects().shapeOf(tree.marking().objectOf(node)).classIndex;
}

bool isSmallTopLevel(const DominatorTree& tree, Node node, uint64_t minBytes) {
  return tree.dominatorOf(node) == kRootNode && tree.retainedBytes(node) < minBytes;
}

std::vector<Candidate> numerousInstances(const DominatorTree& tree, uint64_t minBytes) {
  std::vector<Candidate> byClass(tree.graph().jvm().classes().all().size(),
                                 {SuspectKind::instances});
  for (Node node = 1; node < tree.marking().nodeCount(); ++node)
    if (isSmallTopLevel(tree, node, minBytes))
      addMember(byClass[classIndexOf(tree, node)], tree, node);
  std::erase_if(byClass, [&](const Candidate& each) { return each.retainedBytes < minBytes; });
  return byClass;
}

/// Redeploying an application makes a new loader for the same classes; the old one should die.
std::vector<Candidate> repeatedLoaders(const DominatorTree& tree) {
  const Classes& classes = tree.graph().jvm().classes();
  std::unordered_map<Address, Address> objectOfLoader;
  for (const Loader& loader : classes.loaders())
    if (!loader.isBoot) objectOfLoader[loader.address] = loader.object;
  std::map<ObjectId, const Class*> firstClasses;
  for (const Class& klass : classes.all()) {
    const ObjectId loader = tree.graph().find(objectOfLoader[klass.loader]);
    if (loader == kNoObject || !tree.marking().isLive(loader) || klass.isArray()) continue;
    const Class*& first = firstClasses[loader];
    if (first == nullptr || klass.name < first->name) first = &klass;
  }
  std::vector<ObjectId> loaders;
  loaders.reserve(firstClasses.size());
  for (const auto& [loader, first] : firstClasses) loaders.push_back(loader);

  std::map<std::pair<std::string_view, std::string_view>, Candidate> groups;
  for (const Node node : tree.marking().nodesOf(loaders)) {
    const std::string& defined = firstClasses[tree.marking().objectOf(node)]->name;
    Candidate& group = groups[{tree.object(node).klass->name, defined}];
    group.kind = SuspectKind::classLoaders;
    group.definedClass = defined;
    group.members.push_back(node);
    addMember(group, tree, node);
  }
  std::vector<Candidate> repeated;
  for (auto& [names, group] : groups)
    if (group.instances > 1) repeated.push_back(std::move(group));
  return repeated;
}

Histogram holdingsOf(const DominatorTree& tree, const Candidate& candidate, uint64_t minBytes,
                     Work& work) {
  const Marking& marking = tree.marking();
  const ObjectTable& objects = tree.graph().objects();
  const Classes& classes = tree.graph().jvm().classes();
  const uint32_t classIndex = classIndexOf(tree, candidate.largest);
  Bitmap inside(objects.budget(work), marking.nodeCount());
  Bitmap held(objects.budget(work), objects.size());
  for (const Node member : candidate.members) inside.addAlone(member);
  for (Node node = 1; node < marking.nodeCount(); ++node) {
    if (inside.has(tree.dominatorOf(node)) ||
        (candidate.kind == SuspectKind::instances && isSmallTopLevel(tree, node, minBytes) &&
         classIndexOf(tree, node) == classIndex))
      inside.addAlone(node);
  }
  inside.forEach([&](Node node) { held.addAlone(marking.objectOf(node)); });
  return makeHistogram(classes, tallyByClass(tree.graph(), held));
}

std::string summaryOf(const ObjectGraph& graph, const LeakSuspect& suspect,
                      const Candidate& candidate) {
  const std::string size = fmt::format("{} ({:.1f}% of the live heap)",
                                       humanBytes(suspect.retainedBytes), suspect.share * 100);
  const std::string& name = suspect.object.klass->name;
  const std::string count = withCommas(suspect.instances);
  if (suspect.kind == SuspectKind::instances)
    return fmt::format("{} instances of {}, with no one owner, retain {}.", count, name, size);
  if (suspect.kind == SuspectKind::classLoaders) {
    return fmt::format("{} live {} loaders each define {}, and retain {}.", count, name,
                       candidate.definedClass, size);
  }
  if (const Class* mirrored = graph.mirroredBy(graph.find(suspect.object.address)))
    return fmt::format("The statics of {} retain {}.", mirrored->name, size);
  return fmt::format("One {} retains {}.", name, size);
}

// At an OutOfMemoryError the leaking map is often `this` in some frame. That path is the shortest,
// but the static field behind it is the one to fix.
void preferLastingPaths(const ObjectGraph& graph, std::vector<LeakSuspect>& suspects, Work& work) {
  MarkingLimits limits{.lastingRootsOnly = true};
  for (const LeakSuspect& suspect : suspects)
    if (!suspect.path.root.isLasting()) limits.goals.push_back(graph.find(suspect.object.address));
  if (limits.goals.empty()) return;
  const Diagnostics ofTheWholeMarking = work.diagnostics;
  const Marking lasting(graph, work, limits);
  work.diagnostics = ofTheWholeMarking;
  for (LeakSuspect& suspect : suspects) {
    if (suspect.path.root.isLasting()) continue;
    if (auto path = shortestPath(lasting, graph.find(suspect.object.address)))
      suspect.path = folded(std::move(*path));
  }
}

}  // namespace

std::string_view nameOf(SuspectKind kind) {
  switch (kind) {
    case SuspectKind::instances: return "instances";
    case SuspectKind::classLoaders: return "class_loaders";
    case SuspectKind::accumulation: break;
  }
  return "accumulation";
}

std::vector<LeakSuspect> findLeakSuspects(const DominatorTree& tree, Work& work, double minShare) {
  const uint64_t minBytes = std::max<uint64_t>(shareOf(tree.liveBytes(), minShare), 1);
  std::vector<Candidate> candidates = repeatedLoaders(tree);
  for (const Node node : AccumulationFinder(tree, minBytes).find())
    candidates.push_back({SuspectKind::accumulation, node, 1, tree.retainedBytes(node), {node}});
  for (Candidate& each : numerousInstances(tree, minBytes)) candidates.push_back(std::move(each));
  std::ranges::stable_sort(candidates, std::greater(), &Candidate::retainedBytes);
  if (candidates.size() > kMaxSuspects) {
    work.diagnostics.warn(fmt::format("only the largest {} of {} leak suspects are described",
                                      kMaxSuspects, candidates.size()));
    candidates.resize(kMaxSuspects);
  }

  work.progress.begin("Describing suspects", candidates.size());
  std::vector<LeakSuspect> suspects;
  for (const Candidate& candidate : candidates) {
    LeakSuspect& suspect = suspects.emplace_back(LeakSuspect{
        candidate.kind, tree.object(candidate.largest), candidate.instances,
        candidate.retainedBytes,
        static_cast<double>(candidate.retainedBytes) / static_cast<double>(tree.liveBytes())});
    suspect.summary = summaryOf(tree.graph(), suspect, candidate);
    suspect.holds = holdingsOf(tree, candidate, minBytes, work);
    suspect.path = folded(pathTo(tree.marking(), candidate.largest));
    work.progress.advance(1);
  }
  preferLastingPaths(tree.graph(), suspects, work);
  return suspects;
}

}  // namespace jddr
