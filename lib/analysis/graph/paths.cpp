#include "analysis/graph/paths.h"

#include <fmt/format.h>

#include "analysis/graph/edge_reader.h"
#include "analysis/threads/thread_set.h"

namespace jddr {
namespace {

constexpr size_t kLongestTurn = 4;
constexpr size_t kFewestFoldedTurns = 3;

void extend(RootPath& path, const ObjectGraph& graph, ObjectId object) {
  if (!path.steps.empty())
    path.steps.back().link =
        strongestLink(graph, graph.find(path.steps.back().object.address), object);
  path.steps.push_back({graph.object(object), graph.mirroredBy(object)});
}

bool areAlike(const PathStep& left, const PathStep& right) {
  return left.object.klass == right.object.klass && left.link && right.link &&
         left.link->field == right.link->field && left.link->label == right.link->label;
}

/// How many steps after the first `turn` from `first` repeat it, in whole turns.
size_t repeatedSteps(const std::vector<PathStep>& steps, size_t first, size_t turn) {
  size_t count = 0;
  while (first + turn + count < steps.size() &&
         areAlike(steps[first + count], steps[first + turn + count]))
    ++count;
  return count - count % turn;
}

class ReferrerSink : public EdgeSink {
 public:
  ReferrerSink(ObjectId target, Bitmap& referrers) : target_(target), referrers_(referrers) {}

  void add(std::span<Edge> edges) override {
    for (const Edge& edge : edges)
      if (edge.to == target_) referrers_.add(edge.from);
  }

 private:
  ObjectId target_;
  Bitmap& referrers_;
};

Bitmap findReferrers(const ObjectGraph& graph, const Bitmap* sources, SlotFilter filter,
                     ObjectId object, Work& work) {
  Bitmap referrers(graph.objects().budget(work), graph.objects().size());
  EdgeDamage damage = scanEdges(graph, sources, filter, work, "Finding referrers",
                                [&] { return std::make_unique<ReferrerSink>(object, referrers); });
  damage.danglingReferences = 0;  // They are usual in dead objects, and hide no referrer.
  damage.report(work.diagnostics);
  return referrers;
}

}  // namespace

Link strongestLink(const ObjectGraph& graph, ObjectId from, ObjectId to) {
  const Address wanted = graph.objects().index().addressOf(to);
  std::optional<Link> found;
  // The marking has reported any damage, and found the link before or beside it.
  Diagnostics().attempt({}, [&] {
    graph.forEachReference(from, [&](Address target, const Link& link) {
      if (target == wanted && (!found || (link.strong && !found->strong))) found = link;
    });
  });
  return found.value_or(Link{.label = "<unreadable>"});
}

void findLinks(const ObjectGraph& graph, LinkMap& links) {
  for (auto next = links.begin(); next != links.end();) {
    const ObjectId from = next->first.first;
    std::map<Address, std::optional<Link>*> wanted;
    for (; next != links.end() && next->first.first == from; ++next)
      wanted[graph.objects().index().addressOf(next->first.second)] = &next->second;
    Diagnostics().attempt({}, [&] {  // The marking has reported any damage.
      graph.forEachReference(from, [&](Address target, const Link& link) {
        const auto place = wanted.find(target);
        if (place == wanted.end()) return;
        std::optional<Link>& found = *place->second;
        if (!found || (link.strong && !found->strong)) found = link;
      });
    });
  }
}

std::vector<std::optional<RootPath>> shortPathsTo(const Marking& marking,
                                                  std::span<const Node> nodes, size_t maxSteps) {
  const ObjectGraph& graph = marking.graph();
  std::vector<std::vector<Node>> chains(nodes.size());
  LinkMap links;
  for (size_t index = 0; index < nodes.size(); ++index) {
    std::vector<Node>& chain = chains[index];
    for (Node node = nodes[index]; node != kRootNode && chain.size() <= maxSteps;
         node = marking.parentOf(node))
      chain.push_back(node);
    if (chain.size() > maxSteps) chain.clear();
    std::ranges::reverse(chain);
    for (size_t step = 1; step < chain.size(); ++step)
      links[{marking.objectOf(chain[step - 1]), marking.objectOf(chain[step])}];
  }
  findLinks(graph, links);
  std::vector<std::optional<RootPath>> paths(nodes.size());
  for (size_t index = 0; index < nodes.size(); ++index) {
    if (chains[index].empty()) continue;
    RootPath path{marking.rootOf(chains[index].front())};
    ObjectId last = kNoObject;
    for (const Node node : chains[index]) {
      const ObjectId object = marking.objectOf(node);
      if (last != kNoObject)
        path.steps.back().link = links.at({last, object}).value_or(Link{.label = "<unreadable>"});
      path.steps.push_back({graph.object(object), graph.mirroredBy(object)});
      last = object;
    }
    paths[index] = folded(std::move(path));
  }
  return paths;
}

RootPath pathTo(const Marking& marking, Node node) {
  std::vector<Node> nodes;
  for (; node != kRootNode; node = marking.parentOf(node)) nodes.push_back(node);
  RootPath path{marking.rootOf(nodes.back())};
  path.steps.reserve(nodes.size());
  for (; !nodes.empty(); nodes.pop_back())
    extend(path, marking.graph(), marking.objectOf(nodes.back()));
  return path;
}

std::optional<RootPath> shortestPath(const Marking& marking, ObjectId object) {
  if (!marking.isLive(object)) return std::nullopt;
  return pathTo(marking, marking.nodeOf(object));
}

RootPaths allPaths(const ObjectGraph& graph, ObjectId object, SlotFilter filter, uint64_t limit,
                   Work& work) {
  RootPaths found;
  for (const GraphRoot& root : graph.roots())
    if (root.id == object && found.total++ < limit)
      extend(found.paths.emplace_back(RootPath{root}), graph, object);

  const Marking without(graph, work, {.filter = filter, .barrier = object});
  const Bitmap referrers = findReferrers(graph, &without.live(), filter, object, work);
  for (Node node = 1; node < without.nodeCount(); ++node) {
    if (!referrers.has(without.objectOf(node)) || found.total++ >= limit) continue;
    extend(found.paths.emplace_back(pathTo(without, node)), graph, object);
    work.progress.advance(0);
  }
  return found;
}

RootPath folded(RootPath path) {
  std::vector<PathStep> kept;
  for (size_t first = 0; first < path.steps.size();) {
    size_t turn = 1;
    size_t repeated = 0;
    for (size_t tried = 1; tried <= kLongestTurn && repeated == 0; ++tried) {
      const size_t count = repeatedSteps(path.steps, first, tried);
      if (count < kFewestFoldedTurns * tried) continue;
      turn = tried;
      repeated = count;
    }
    for (size_t i = 0; i < turn; ++i) kept.push_back(path.steps[first + i]);
    kept.back().foldedSteps += repeated;
    first += turn + repeated;
  }
  path.steps = std::move(kept);
  return path;
}

std::string describeRoot(const Jvm& jvm, const Root& root) {
  std::string text(nameOf(root.kind));
  std::ranges::replace(text, '_', ' ');
  if (root.thread != nullptr) {
    if (root.kind != RootKind::thread) text += " of thread";
    text += fmt::format(" \"{}\"", labelOf(*root.thread));
    Diagnostics reportedWithTheRoots;
    const std::vector<Frame> frames = root.frame
                                          ? jvm.threads().frames(*root.thread, reportedWithTheRoots)
                                          : std::vector<Frame>();
    if (root.frame && *root.frame < frames.size()) {
      const Frame& frame = frames[*root.frame];
      text += fmt::format(", in {}.{}", frame.className, frame.method);
      if (frame.line && !frame.file.empty())
        text += fmt::format(" ({}:{})", frame.file, *frame.line);
    }
  }
  return root.conservative ? text + " (conservative)" : text;
}

std::vector<ObjectId> referrersOf(const ObjectGraph& graph, ObjectId object, Work& work) {
  std::vector<ObjectId> referrers;
  findReferrers(graph, nullptr, SlotFilter::all, object, work).forEach([&](ObjectId referrer) {
    referrers.push_back(referrer);
  });
  return referrers;
}

}  // namespace jddr
