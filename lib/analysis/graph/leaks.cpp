#include "analysis/graph/leaks.h"

#include <fmt/format.h>

#include <array>
#include <map>

#include "base/text.h"

namespace jddr {
namespace {

constexpr size_t kMaxSuspects = 100;

struct Candidate {
  SuspectKind kind = SuspectKind::accumulation;
  Node largest = kRootNode;
  uint64_t instances = 0;
  uint64_t retainedBytes = 0;
  std::vector<Node> members;  ///< Not for `instances`, which may be millions.
  std::string definedClass;   ///< For `classLoaders`.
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

struct LiveLoader {
  std::string_view firstClassName;  ///< In the alphabet, as the order of loading varies.
  std::vector<ObjectId> mirrors;
};

std::map<ObjectId, LiveLoader> liveLoaders(const Marking& marking) {
  const ObjectGraph& graph = marking.graph();
  std::unordered_map<Address, Address> objectOfLoader;
  for (const Loader& loader : graph.jvm().classes().loaders())
    if (!loader.isBoot) objectOfLoader[loader.address] = loader.object;
  std::map<ObjectId, LiveLoader> loaders;
  for (const Class& klass : graph.jvm().classes().all()) {
    const ObjectId object = graph.find(objectOfLoader[klass.loader]);
    const ObjectId mirror = graph.mirrorOf(klass.index);
    if (object == kNoObject || mirror == kNoObject || !marking.isLive(object) || klass.isArray())
      continue;
    LiveLoader& loader = loaders[object];
    if (loader.mirrors.empty() || klass.name < loader.firstClassName)
      loader.firstClassName = klass.name;
    loader.mirrors.push_back(mirror);
  }
  return loaders;
}

/// Redeploying an application makes a new loader for the same classes; the old one should die.
std::vector<Candidate> repeatedLoaders(const DominatorTree& tree) {
  const std::map<ObjectId, LiveLoader> loaders = liveLoaders(tree.marking());
  std::map<std::pair<std::string_view, std::string_view>, std::vector<ObjectId>> groups;
  for (const auto& [object, loader] : loaders)
    groups[{tree.graph().classOf(object).name, loader.firstClassName}].push_back(object);

  std::vector<Candidate> repeated;
  for (const auto& [names, objects] : groups) {
    if (objects.size() < 2) continue;
    Candidate& candidate = repeated.emplace_back(Candidate{SuspectKind::classLoaders});
    candidate.definedClass = names.second;
    // An instance reaches its class before the loader, so a loader need not dominate its classes.
    std::vector<ObjectId> members = objects;
    for (const ObjectId object : objects)
      std::ranges::copy(loaders.at(object).mirrors, std::back_inserter(members));
    candidate.members = tree.marking().nodesOf(members);
    for (size_t i = 0; i < objects.size(); ++i) addMember(candidate, tree, candidate.members[i]);
    std::erase(candidate.members, kRootNode);
  }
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
    return fmt::format("{} live {} loaders each define {}; with their classes they retain {}.",
                       count, name, candidate.definedClass, size);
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
  constexpr std::array kNames = {"accumulation", "instances", "class_loaders"};
  return kNames.at(static_cast<size_t>(kind));
}

std::vector<LeakSuspect> findLeakSuspects(const DominatorTree& tree, Work& work, double minShare) {
  const uint64_t minBytes = std::max<uint64_t>(shareOf(tree.liveBytes(), minShare), 1);
  std::vector<Candidate> candidates = repeatedLoaders(tree);
  for (const Node node : accumulationPoints(tree, minBytes))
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
    LeakSuspect& suspect = suspects.emplace_back(
        LeakSuspect{candidate.kind, tree.object(candidate.largest), candidate.instances});
    suspect.holds = holdingsOf(tree, candidate, minBytes, work);
    suspect.retainedBytes = suspect.holds.total.bytes;
    suspect.share =
        static_cast<double>(suspect.retainedBytes) / static_cast<double>(tree.liveBytes());
    suspect.summary = summaryOf(tree.graph(), suspect, candidate);
    suspect.path = folded(pathTo(tree.marking(), candidate.largest));
    work.progress.advance(1);
  }
  std::ranges::stable_sort(suspects, std::greater(), &LeakSuspect::retainedBytes);
  preferLastingPaths(tree.graph(), suspects, work);
  return suspects;
}

}  // namespace jddr
