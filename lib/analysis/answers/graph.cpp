#include "analysis/answers/graph.h"

#include "analysis/graph/owners.h"
#include "jdk/summary.h"

namespace jddr {

std::string displayNameOf(const Object& object, const Class* mirrored) {
  return mirrored != nullptr ? "class " + mirrored->name : object.klass->name;
}

namespace answers {
namespace {

constexpr uint64_t kDefaultPaths = 20;
constexpr uint64_t kDuplicateCharacters = 200;

template <class Item, class Convert>
auto rowsOf(std::vector<Item> items, const Convert& convert) {
  const auto kept = std::make_shared<const std::vector<Item>>(std::move(items));
  return Rows<decltype(convert(items[0]))>{
      kept->size(), [kept, convert](size_t index) { return convert((*kept)[index]); }};
}

RootPaths shortestOnly(const Inquiry& inquiry, ObjectId object, SlotFilter filter) {
  const Marking& marking = markingOf(inquiry.session, inquiry.work);
  auto path = shortestPath(marking, object);
  if (!path && filter == SlotFilter::all)
    path = shortestPath(
        Marking(marking.graph(), inquiry.work, {.filter = filter, .goals = {object}}), object);
  return path ? RootPaths{{std::move(*path)}, 1} : RootPaths{};
}

Retainer retainerAt(const DominatorTree& tree, Node node) {
  const uint64_t bytes = tree.retainedBytes(node);
  Retainer retainer{
      tree.object(node), tree.graph().mirroredBy(tree.marking().objectOf(node)), bytes,
      static_cast<double>(bytes) / static_cast<double>(std::max<uint64_t>(tree.liveBytes(), 1))};
  const HeapStore* store = tree.graph().jvm().store();
  if (retainer.mirrored == nullptr && store != nullptr && store->listsReferences()) return retainer;
  try {
    retainer.detail = retainer.mirrored != nullptr
                          ? DumpText::plain("class " + retainer.mirrored->name)
                          : Summarizer(tree.graph().jvm())({.bits = retainer.address});
  } catch (const CorruptData&) {
    retainer.detail = DumpText::plain("(unreadable)");
  }
  return retainer;
}

/// The rest are sorted only if they are asked for.
Rows<Retainer> childrenBySize(const DominatorTree& tree, Node parent) {
  const auto children = std::make_shared<LargestChildren>(tree.largestChildren(parent));
  return {children->total, [&tree, parent, children](size_t index) {
            if (index >= children->nodes.size()) children->nodes = tree.children(parent);
            return retainerAt(tree, children->nodes[index]);
          }};
}

}  // namespace

RootList roots(const Inquiry& inquiry, const std::vector<RootKind>& kinds) {
  const ObjectGraph& graph = objectGraphOf(inquiry.session, inquiry.work);
  RootList answer;
  for (const GraphRoot& root : graph.roots()) {
    if (!kinds.empty() && std::ranges::count(kinds, root.kind) == 0) continue;
    answer.roots.push_back({root, &graph.classOf(root.id), graph.mirroredBy(root.id)});
    ++answer.counts[root.kind];
  }
  // Threads' roots come first: thousands of classes would push them off the screen.
  std::ranges::stable_sort(answer.roots, {}, &Root::kind);
  return answer;
}

Referrers referrers(const Inquiry& inquiry, Address address) {
  Work& work = inquiry.work;
  const ObjectGraph& graph = objectGraphOf(inquiry.session, work);
  const ObjectId object = graph.require(address);
  const Marking& marking = markingOf(inquiry.session, work);
  Referrers answer{
      .describeRoot = [&graph](const Root& root) { return describeRoot(graph.jvm(), root); }};
  for (const GraphRoot& root : graph.roots())
    if (root.id == object) answer.roots.push_back(root);

  using Hold = std::pair<ObjectId, Link>;
  std::vector<Hold> holds;
  for (const ObjectId id : referrersOf(graph, object, work)) {
    work.progress.advance(0);
    work.diagnostics.attempt("a referrer", [&] {
      for (const Link& link : graph.links(id, object)) holds.emplace_back(id, link);
    });
  }
  std::stable_partition(holds.begin(), holds.end(), [&](const Hold& each) {
    return each.second.strong && marking.isLive(each.first);
  });
  answer.referrers = rowsOf(std::move(holds), [&marking](const Hold& each) {
    return Referrer{{marking.graph().object(each.first), nullptr, each.second},
                    marking.isLive(each.first)};
  });
  return answer;
}

Paths path(const Inquiry& inquiry, const PathQuery& query) {
  const ObjectGraph& graph = objectGraphOf(inquiry.session, inquiry.work);
  const ObjectId object = graph.require(query.address);
  const SlotFilter filter = query.weak ? SlotFilter::all : SlotFilter::strong;
  const uint64_t limit = query.limit == 0 ? UINT64_MAX : query.limit.value_or(kDefaultPaths);
  Paths answer{query.all ? allPaths(graph, object, filter, limit, inquiry.work)
                         : shortestOnly(inquiry, object, filter),
               query, &graph.classOf(object)};
  for (RootPath& each : answer.paths) {
    addNotes(each, markingOf(inquiry.session, inquiry.work));
    answer.rootDescriptions.push_back(describeRoot(graph.jvm(), each.root));
  }
  return answer;
}

Dominators dominators(const Inquiry& inquiry, std::optional<Address> address) {
  const ObjectGraph& graph = objectGraphOf(inquiry.session, inquiry.work);
  const ObjectId id = address ? graph.require(*address) : kNoObject;
  const DominatorTree& tree = dominatorTreeOf(inquiry.session, inquiry.work);
  if (!address) return {.liveHeap = tree.liveHeap(), .children = childrenBySize(tree, kRootNode)};
  const Node node = tree.marking().nodeOf(id);
  if (node == kRootNode) return {tree.liveHeap(), Retainer{graph.object(id), graph.mirroredBy(id)}};
  const Node above = tree.dominatorOf(node);
  return {tree.liveHeap(), retainerAt(tree, node),
          above == kRootNode ? std::nullopt : std::optional(retainerAt(tree, above)),
          childrenBySize(tree, node)};
}

DominatorGroups dominators(const Inquiry& inquiry, GroupBy by, std::optional<Address> address) {
  const DominatorTree& tree = dominatorTreeOf(inquiry.session, inquiry.work);
  const ObjectGraph& graph = tree.graph();
  const Node parent = address ? tree.marking().nodeOf(graph.require(*address)) : kRootNode;
  std::vector<Tally> tallies(inquiry.jvm().classes().all().size());
  for (const Node node :
       address&& parent == kRootNode ? std::vector<Node>() : tree.unsortedChildren(parent)) {
    const ObjectId object = tree.marking().objectOf(node);
    const Class* mirrored = graph.mirroredBy(object);
    tallies[(mirrored != nullptr ? *mirrored : graph.classOf(object)).index] +=
        {1, tree.retainedBytes(node)};
  }
  return {makeHistogram(groupNamesOf(inquiry.jvm(), by, inquiry.work.diagnostics), tallies),
          tree.liveHeap()};
}

Leaks leaks(const Inquiry& inquiry, double minShare) {
  Leaks answer{{}, minShare};
  std::optional<std::vector<LeakSuspect>> suspects;
  if (minShare == kDefaultSuspectShare)
    suspects = loadLeakSuspects(objectGraphOf(inquiry.session, inquiry.work),
                                inquiry.session.stored(), answer.liveHeap, inquiry.work);
  if (!suspects) {
    const DominatorTree& tree = dominatorTreeOf(inquiry.session, inquiry.work);
    answer.liveHeap = tree.liveHeap();
    suspects = findLeakSuspects(tree, inquiry.work, minShare);
  }
  answer.suspects = std::move(*suspects);
  for (const LeakSuspect& each : answer.suspects)
    answer.rootDescriptions.push_back(describeRoot(inquiry.jvm(), each.path.root));
  return answer;
}

Waste waste(const Inquiry& inquiry, bool ofStrings, bool ofCollections) {
  const Marking& marking = markingOf(inquiry.session, inquiry.work);
  Waste answer;
  if (ofStrings) {
    std::vector<DuplicateStrings> groups = findDuplicateStrings(marking, inquiry.work);
    for (const DuplicateStrings& group : groups) answer.stringBytes += group.wastedBytes;
    // The first of some copies is often the constant that they were made from.
    std::vector<ObjectId> copies;
    copies.reserve(groups.size());
    for (const DuplicateStrings& group : groups) copies.push_back(group.lastCopy);
    auto nodes = std::make_shared<std::unordered_map<ObjectId, Node>>();
    const std::vector<Node> found = marking.nodesOf(copies);
    for (size_t index = 0; index < copies.size(); ++index) (*nodes)[copies[index]] = found[index];
    answer.strings = rowsOf(
        std::move(groups),
        [&marking, nodes, reader = ObjectReader(inquiry.jvm())](const DuplicateStrings& group) {
          const Object string = marking.graph().object(group.example);
          return DuplicateText{group, string.address, reader.textLength(string),
                               reader.text(string, kDuplicateCharacters).orElse(""),
                               describeHolder(marking, nodes->at(group.lastCopy))};
        });
  }
  if (ofCollections) {
    answer.collections = findWastefulCollections(marking, inquiry.work);
    std::vector<ObjectId> worst;
    for (const WastefulCollections& group : *answer.collections) {
      answer.collectionBytes += group.wastedBytes;
      worst.push_back(marking.graph().find(group.worst));
    }
    answer.collectionHolders = describeHolders(marking, worst);
  }
  return answer;
}

}  // namespace answers
}  // namespace jddr
