#include "analysis/answers/statistics.h"

#include "analysis/graph/owners.h"
#include "jdk/collections.h"

namespace jddr {

std::string_view nameOf(ReferenceStrength strength) {
  constexpr std::array kNames = {"strong", "soft", "weak", "finalizer", "phantom"};
  return kNames.at(static_cast<size_t>(strength));
}

namespace answers {
namespace {

constexpr JavaField kReferenceTarget{"java.lang.ref.Reference", "referent"};

/// Adds to `reached` all that strong references lead to from `pending`. Returns what was new.
Tally spread(const ObjectGraph& graph, std::vector<ObjectId> pending, Bitmap& reached, Work& work) {
  Tally added;
  std::vector<ObjectId> wave;
  const auto reach = [&](ObjectId id) {
    if (reached.has(id)) return;
    reached.addAlone(id);
    added += {1, graph.objects().shapeOf(id).bytes};
    pending.push_back(id);
  };
  for (const ObjectId id : std::exchange(pending, {})) reach(id);
  EdgeReader reader(graph, SlotFilter::strong, [&](std::span<Edge> edges) {
    for (const Edge& edge : edges) reach(edge.to);
  });
  while (!pending.empty()) {
    work.progress.advance(0);
    wave = std::exchange(pending, {});
    reader.read(wave);
  }
  return added;
}

}  // namespace

std::vector<LargeCollection> collections(const Inquiry& inquiry, uint64_t count) {
  const DominatorTree& tree = dominatorTreeOf(inquiry.session, inquiry.work);
  const ObjectGraph& graph = tree.graph();
  const ObjectReader reader(graph.jvm());
  Diagnostics& diagnostics = inquiry.work.diagnostics;
  diagnostics.attempt("some collections are left out",
                      [&] { checkCollectionClasses(reader.classes()); });
  const auto isKnown = [&](const ObjectShape& shape) {
    return isCollection(reader.classes().all()[shape.classIndex]);
  };

  std::vector<LargeCollection> found;
  const auto keepLargest = [&] {
    std::ranges::stable_sort(found, std::greater(), &LargeCollection::size);
    found.resize(std::min<uint64_t>(found.size(), count));
  };
  for (const ObjectId id : graph.objects().withShape(isKnown)) {
    if (!tree.marking().isLive(id)) continue;
    inquiry.work.progress.advance(0);
    diagnostics.attempt("a collection", [&] {
      const std::optional<Collection> own = readCollection(reader, graph.object(id), 0);
      if (!own || own->isWrapper) return;
      LargeCollection& row = found.emplace_back(LargeCollection{graph.object(id), own->size});
      if (own->storage && own->storage->length != 0)
        row.fill = static_cast<double>(own->size) / own->storage->length;
    });
    if (found.size() / 2 > count) keepLargest();
  }
  keepLargest();

  std::vector<ObjectId> objects;
  objects.reserve(found.size());
  for (const LargeCollection& each : found) objects.push_back(graph.find(each.address));
  const std::vector<Node> nodes = tree.marking().nodesOf(objects);
  for (size_t index = 0; index < found.size(); ++index) {
    found[index].retainedBytes = tree.retainedBytes(nodes[index]);
    found[index].holder = describeHolder(tree.marking(), nodes[index]);
  }
  return found;
}

References references(const Inquiry& inquiry) {
  Work& work = inquiry.work;
  const Marking& marking = markingOf(inquiry.session, work);
  const ObjectGraph& graph = marking.graph();
  const ObjectReader reader(graph.jvm());
  const std::vector<Class>& classes = reader.classes().all();

  std::vector<ReferenceKind> kinds(classes.size());
  std::map<ReferenceStrength, std::vector<ObjectId>> referents;
  std::vector<Tally> queued(classes.size());
  const auto addQueued = [&](ObjectId id) {
    queued[graph.classOf(id).index] += {1, graph.objects().shapeOf(id).bytes};
  };
  const auto isReference = [&](const ObjectShape& shape) {
    return classes[shape.classIndex].strength != ReferenceStrength::none;
  };
  for (const ObjectId id : graph.objects().withShape(isReference)) {
    if (!marking.isLive(id)) continue;
    work.diagnostics.attempt("a reference", [&] {
      const Object reference = graph.object(id);
      const ObjectId target = graph.find(reader.get(reference, kReferenceTarget).address());
      ReferenceKind& kind = kinds[reference.klass->index];
      kind.klass = reference.klass;
      ++kind.instances;
      if (target == kNoObject) {
        ++kind.cleared;
      } else if (!marking.isLive(target)) {
        ++kind.deadReferents;
        referents[reference.klass->strength].push_back(target);
      } else if (reference.klass->strength == ReferenceStrength::finalizer &&
                 std::ranges::any_of(graph.links(id, target), &Link::strong)) {
        addQueued(target);
      }
    });
  }
  // OpenJ9 queues the objects themselves.
  for (const GraphRoot& root : graph.roots())
    if (root.kind == RootKind::finalizer &&
        graph.classOf(root.id).strength == ReferenceStrength::none)
      addQueued(root.id);

  std::erase_if(kinds, [](const ReferenceKind& each) { return each.instances == 0; });
  std::ranges::stable_sort(kinds, std::greater(), &ReferenceKind::instances);
  References answer{std::move(kinds), {}, makeHistogram(reader.classes(), queued)};
  Bitmap reached(graph.objects().budget(work), marking.live());
  using enum ReferenceStrength;
  for (const ReferenceStrength strength : {soft, weak, finalizer, phantom})
    answer.onlyHeld.emplace_back(strength, spread(graph, referents[strength], reached, work));
  return answer;
}

}  // namespace answers
}  // namespace jddr
