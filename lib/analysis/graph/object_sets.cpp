#include "analysis/graph/object_sets.h"

#include "analysis/gates/baseline.h"
#include "analysis/graph/owners.h"
#include "jdk/collections.h"

namespace jddr {
namespace {

constexpr std::string_view kAnyElement = "[*]";
constexpr size_t kMaxMergedSteps = 100'000;
constexpr uint64_t kHolderParts = 10'000;
constexpr uint32_t kMaxHolderDepth = 32;

std::string labelOf(const Link& link) {
  return link.field == nullptr && link.label.empty() ? std::string(kAnyElement) : link.name();
}

std::string titleOf(const ObjectGraph& graph, ObjectId id) {
  const Class* mirrored = graph.mirroredBy(id);
  return mirrored != nullptr ? "class " + mirrored->name : graph.classOf(id).name;
}

Bitmap nodesIn(const Marking& marking, const Bitmap& objects, Work& work) {
  Bitmap nodes(marking.graph().objects().budget(work), marking.nodeCount());
  for (Node node = 1; node < marking.nodeCount(); ++node)
    if (objects.has(marking.objectOf(node))) nodes.addAlone(node);
  return nodes;
}

std::string rootLabelOf(const Root& root) {
  std::string kind(nameOf(root.kind));
  std::ranges::replace(kind, '_', ' ');
  return kind;
}

class PathMerger {
 public:
  explicit PathMerger(const Marking& marking) : marking_(marking), steps_(1) {}

  /// Returns the step that the node is counted in.
  uint32_t add(Node node, uint32_t above, const Link& link) {
    const ObjectGraph& graph = marking_.graph();
    const ObjectId object = marking_.objectOf(node);
    const Class* mirrored = graph.mirroredBy(object);
    const Class* klass = mirrored != nullptr ? mirrored : &graph.classOf(object);
    uint32_t index = above;
    if (above == 0 || mirrored != nullptr || steps_[above].klass != klass ||
        steps_[above].isMirror) {
      const void* by = above == 0              ? nameOf(marking_.rootOf(node).kind).data()
                       : link.field != nullptr ? static_cast<const void*>(link.field->name.data())
                                               : link.label.data();
      const auto [known, isNew] =
          indexes_.try_emplace({above, by, klass, mirrored != nullptr}, above);
      if (isNew)
        known->second = stepFor(
            above, above == 0 ? rootLabelOf(marking_.rootOf(node)) : labelOf(link), object, klass);
      index = known->second;
    }
    ++steps_[index].objects;
    return index;
  }

  void addMember(uint32_t step) { ++steps_[step].members; }
  bool isFull() const { return steps_.size() > kMaxMergedSteps; }

  std::vector<MergedStep> finish() {
    for (size_t index = steps_.size() - 1; index != 0; --index)
      steps_[steps_[index].above].members += steps_[index].members;
    std::vector<MergedStep> listed;
    for (std::vector<uint32_t> pending{0}; !pending.empty();) {
      Step& step = steps_[pending.back()];
      if (pending.back() != 0) listed.push_back(step);
      pending.pop_back();
      std::ranges::stable_sort(step.below, std::greater(),
                               [&](uint32_t each) { return steps_[each].members; });
      pending.insert(pending.end(), step.below.rbegin(), step.below.rend());
    }
    return listed;
  }

 private:
  struct Step : MergedStep {
    uint32_t above = 0;
    const Class* klass = nullptr;
    bool isMirror = false;
    std::vector<uint32_t> below;
  };

  /// Classes of one name, as those of several loaders are, share a step.
  uint32_t stepFor(uint32_t above, std::string link, ObjectId object, const Class* klass) {
    const ObjectGraph& graph = marking_.graph();
    std::string title = titleOf(graph, object);
    const auto [known, isNew] = byName_.try_emplace({above, link, title}, above);
    if (!isNew || isFull()) return known->second;
    steps_[above].below.push_back(known->second = static_cast<uint32_t>(steps_.size()));
    steps_.push_back({{above == 0 ? 0 : steps_[above].depth + 1, std::move(link), std::move(title),
                       graph.objects()[object].address},
                      above,
                      klass,
                      graph.mirroredBy(object) != nullptr});
    return known->second;
  }

  const Marking& marking_;
  std::vector<Step> steps_;  ///< The first stands for the roots.
  std::map<std::tuple<uint32_t, const void*, const Class*, bool>, uint32_t> indexes_;
  std::map<std::tuple<uint32_t, std::string, std::string>, uint32_t> byName_;
};

class SourceSink : public EdgeSink {
 public:
  SourceSink(const Bitmap& targets, const Bitmap& live, Bitmap& sources)
      : targets_(targets), live_(live), sources_(sources) {}

  void add(std::span<Edge> edges) override {
    for (const Edge& edge : edges)
      if (targets_.has(edge.to) && live_.has(edge.to)) sources_.add(edge.from);
  }

 private:
  const Bitmap& targets_;
  const Bitmap& live_;
  Bitmap& sources_;
};

}  // namespace

Bitmap retainedSetOf(const Marking& marking, const Bitmap& members, Work& work) {
  const Diagnostics ofTheWholeMarking = work.diagnostics;
  const Marking without(marking.graph(), work, {.barriers = &members});
  work.diagnostics = ofTheWholeMarking;
  Bitmap retained(marking.graph().objects().budget(work), marking.live());
  without.live().forEach([&](ObjectId id) { retained.removeAlone(id); });
  return retained;
}

void forEachStepTo(const Marking& marking, Bitmap nodes, Work& work,
                   const std::function<void(Node, Node, const Link&)>& visit) {
  const ObjectGraph& graph = marking.graph();
  const LargeArray<Node> parents = marking.parents(graph.objects().budget(work));
  for (auto node = static_cast<Node>(marking.nodeCount() - 1); node != kRootNode; --node)
    if (nodes.has(node)) nodes.addAlone(parents[node]);
  nodes.removeAlone(kRootNode);

  work.progress.begin("Following paths", nodes.count());
  // Siblings are adjacent, so each parent's references are read once.
  Node read = kRootNode;
  std::vector<std::pair<ObjectId, Link>> links;
  uint64_t visited = 0;
  nodes.forEach([&](Node node) {
    constexpr uint64_t kNodesPerProgress = 1 << 12;
    if (++visited % kNodesPerProgress == 0) work.progress.advance(kNodesPerProgress);
    const Node parent = parents[node];
    const ObjectId object = marking.objectOf(node);
    if (parent == kRootNode) return visit(node, parent, {});
    const ObjectId from = marking.objectOf(parent);
    if (const Class& klass = graph.classOf(from); klass.isArray())
      return visit(
          node, parent,
          {.label = graph.mirrorOf(klass.index) == object ? kClassLabel : std::string_view()});
    if (std::exchange(read, parent) != parent) {
      links.clear();
      Diagnostics().attempt({}, [&] {  // The marking has reported any damage.
        graph.forEachReference(from, [&](Address target, const Link& link) {
          if (link.strong) links.emplace_back(graph.find(target), link);
        });
      });
      std::ranges::stable_sort(links, {}, &std::pair<ObjectId, Link>::first);
    }
    const auto found =
        std::ranges::lower_bound(links, object, {}, &std::pair<ObjectId, Link>::first);
    visit(node, parent,
          found != links.end() && found->first == object ? found->second
                                                         : Link{.label = "<unreadable>"});
  });
}

std::vector<MergedStep> mergePaths(const Marking& marking, const Bitmap& members, Work& work) {
  PathMerger merger(marking);
  LargeArray<uint32_t> stepOf(marking.graph().objects().budget(work), marking.nodeCount());
  forEachStepTo(marking, nodesIn(marking, members, work), work,
                [&](Node node, Node parent, const Link& link) {
                  stepOf[node] = merger.add(node, stepOf[parent], link);
                  if (members.has(marking.objectOf(node))) merger.addMember(stepOf[node]);
                });
  if (merger.isFull())
    work.diagnostics.warn(
        fmt::format("the tree was cut at {} steps; what is deeper is counted in the step above",
                    kMaxMergedSteps));
  return merger.finish();
}

std::vector<ReferrerGroup> groupReferrers(const Marking& marking, const Bitmap& members,
                                          Work& work) {
  const ObjectGraph& graph = marking.graph();
  Bitmap sources(graph.objects().budget(work), graph.objects().size());
  scanEdges(graph, &marking.live(), SlotFilter::all, work, "Finding referrers",
            [&] { return std::make_unique<SourceSink>(members, marking.live(), sources); });

  std::map<std::tuple<std::string_view, std::string, bool, bool>,
           std::pair<ReferrerGroup, ObjectId>>
      groups;
  sources.forEach([&](ObjectId source) {
    work.progress.advance(0);
    Diagnostics().attempt({}, [&] {  // The marking has reported any damage.
      graph.forEachReference(source, [&](Address address, const Link& link) {
        const ObjectId target = graph.find(address);
        if (target == kNoObject || !members.has(target) || !marking.isLive(target)) return;
        const std::string& name =
            (link.isStatic() ? *link.field->declarer : graph.classOf(source)).name;
        auto& [group, last] = groups[{name, labelOf(link), link.isStatic(), link.strong}];
        if (group.references == 0)
          group = {name,
                   labelOf(link),
                   link.isStatic(),
                   link.strong,
                   0,
                   0,
                   graph.objects()[source].address};
        if (std::exchange(last, source) != source || group.references == 0) ++group.referrers;
        ++group.references;
      });
    });
  });
  std::vector<ReferrerGroup> rows;
  rows.reserve(groups.size());
  for (auto& [key, group] : groups) rows.push_back(std::move(group.first));
  std::ranges::stable_sort(rows, std::greater(), &ReferrerGroup::references);
  return rows;
}

std::vector<DominatorGroup> groupDominators(const DominatorTree& tree, const Bitmap& members,
                                            Work& work) {
  const Marking& marking = tree.marking();
  const ObjectGraph& graph = tree.graph();
  const MemoryBudget budget = graph.objects().budget(work);
  const std::vector<Class>& classes = graph.jvm().classes().all();
  std::vector<uint8_t> isOwner;
  isOwner.reserve(classes.size());
  for (const Class& klass : classes)
    isOwner.push_back(!isPlumbing(klass) || klass.name == "java.lang.Class" ||
                              klass.extends("java.lang.Thread")
                          ? 1
                          : 0);

  // For each node, the nearest from itself up that can be an answer.
  LargeArray<Node> owners(budget, marking.nodeCount());
  Bitmap belowMember(budget, marking.nodeCount()), counted(budget, marking.nodeCount());
  std::map<std::pair<const Class*, bool>, std::pair<DominatorGroup, uint64_t>> groups;
  for (Node node = 1; node < marking.nodeCount(); ++node) {
    const ObjectId object = marking.objectOf(node);
    const Node above = tree.dominatorOf(node), owner = owners[above];
    const bool isMember = members.has(object);
    const ObjectShape& shape = graph.objects().shapeOf(object);
    owners[node] = !isMember && isOwner[shape.classIndex] != 0 ? node : owner;
    if (isMember || (belowMember.has(above) && owners[node] != node)) belowMember.addAlone(node);
    if (!isMember) continue;
    const Class* mirrored =
        owner == kRootNode ? nullptr : graph.mirroredBy(marking.objectOf(owner));
    auto& [group, most] =
        groups[{mirrored != nullptr || owner == kRootNode ? mirrored : tree.object(owner).klass,
                mirrored != nullptr}];
    group.members += {1, shape.bytes};
    if (!belowMember.has(above)) group.retainedBytes += tree.retainedBytes(node);
    if (owner == kRootNode) continue;
    if (!counted.has(owner)) ++group.dominators;
    counted.addAlone(owner);
    if (tree.retainedBytes(node) <= most) continue;
    most = tree.retainedBytes(node);
    group.example = tree.object(owner).address;
    group.className = titleOf(graph, marking.objectOf(owner));
  }
  std::vector<DominatorGroup> rows;
  rows.reserve(groups.size());
  for (auto& [key, group] : groups) rows.push_back(std::move(group.first));
  std::ranges::stable_sort(rows, std::greater(), &DominatorGroup::retainedBytes);
  return rows;
}

std::map<std::string, uint64_t> retainedByHolder(const DominatorTree& tree, Work& work) {
  const Marking& marking = tree.marking();
  const ObjectGraph& graph = tree.graph();
  const uint64_t minBytes = tree.liveBytes() / kHolderParts + 1;
  Bitmap large(graph.objects().budget(work), marking.nodeCount());
  for (const OutlineNode& each : tree.outline(minBytes, kMaxHolderDepth)) large.addAlone(each.node);

  struct Place {
    const std::string* path = nullptr;
    bool isInCollection = false;
  };
  std::map<std::string, uint64_t> retained;
  std::unordered_map<Node, Place> places;
  const auto visit = [&](Node node, Node parent, const Link& link) {
    const ObjectId object = marking.objectOf(node);
    const Class& klass = graph.classOf(object);
    const Place above = places[parent];
    const Class* from = parent == kRootNode ? nullptr : &graph.classOf(marking.objectOf(parent));
    // A collection's entries are its own, and a chain is its first link's.
    const bool isInside =
        above.isInCollection && isPlumbing(klass) && (!isCollection(klass) || isCollection(*from));
    if (isInside || (from == &klass && !graph.mirroredBy(object))) {
      places[node] = above;
      return;
    }
    const std::string title = stableClassName(titleOf(graph, object));
    const bool isElement = above.isInCollection || (from != nullptr && from->isArray());
    const auto [entry, isNew] = retained.try_emplace(
        link.isStatic()            ? stableClassName(link.field->declarer->name) + "." + link.name()
        : graph.mirroredBy(object) ? title
        : from == nullptr          ? rootLabelOf(marking.rootOf(node)) + " " + title
        : isElement                ? *above.path + std::string(kAnyElement)
                                   : *above.path + "." + link.name());
    places[node] = {&entry->first, isCollection(klass)};
    if (large.has(node) && !graph.mirroredBy(object)) entry->second += tree.retainedBytes(node);
  };
  forEachStepTo(marking, Bitmap(graph.objects().budget(work), large), work, visit);
  std::erase_if(retained, [](const auto& each) { return each.second == 0; });
  return retained;
}

}  // namespace jddr
