#include "analysis/answers/portraits.h"

#include "analysis/graph/owners.h"
#include "analysis/threads/thread_set.h"

namespace jddr::answers {
namespace {

constexpr uint64_t kPortraitItems = 10;
/// Naming a ThreadLocal searches every live object, so only the first paths get their notes.
constexpr size_t kPathsWithNotes = 50;

/// Each object counts first for the nearest of `nodes` above it, and the sums then move up.
std::vector<Histogram> retainedClassesOf(const DominatorTree& tree,
                                         const std::vector<Node>& nodes) {
  const Marking& marking = tree.marking();
  std::vector<uint16_t> owners(marking.nodeCount());  // From 1; 0 for none.
  for (size_t index = 0; index < nodes.size(); ++index)
    owners[nodes[index]] = static_cast<uint16_t>(index + 1);
  std::vector<std::unordered_map<uint32_t, Tally>> tallies(nodes.size() + 1);
  for (Node node = 1; node < owners.size(); ++node) {
    if (owners[node] == 0) owners[node] = owners[tree.dominatorOf(node)];
    if (owners[node] == 0) continue;
    const ObjectShape& shape = tree.graph().objects().shapeOf(marking.objectOf(node));
    tallies[owners[node]][shape.classIndex] += {1, shape.bytes};
  }
  std::vector<Node> upwards = nodes;
  std::ranges::sort(upwards, std::greater());
  const std::vector<Class>& classes = tree.graph().jvm().classes().all();
  std::vector<Histogram> histograms(nodes.size());
  for (const Node node : upwards) {
    std::vector<std::string> names;
    std::vector<Tally> own;
    for (const auto& [classIndex, tally] : std::exchange(tallies[owners[node]], {})) {
      tallies[owners[tree.dominatorOf(node)]][classIndex] += tally;
      names.push_back(classes[classIndex].name);
      own.push_back(tally);
    }
    histograms[owners[node] - 1U] = makeHistogram(names, own);
  }
  return histograms;
}

}  // namespace

std::vector<Portrait> portraits(const Inquiry& inquiry, const std::vector<Node>& nodes) {
  const DominatorTree& tree = dominatorTreeOf(inquiry.session, inquiry.work);
  const Marking& marking = tree.marking();
  std::vector<Histogram> holds = retainedClassesOf(tree, nodes);
  std::vector<std::optional<RootPath>> paths = shortPathsTo(marking, nodes, Portrait::kMaxSteps);
  std::map<ObjectId, std::string> roots;  // Describing one may walk a stack.
  std::vector<Portrait> answer;
  for (size_t index = 0; index < nodes.size(); ++index) {
    Portrait& each = answer.emplace_back(
        Portrait{tree.object(nodes[index]), tree.graph().mirroredBy(marking.objectOf(nodes[index])),
                 tree.retainedBytes(nodes[index]), std::nullopt, std::move(holds[index]),
                 std::move(paths[index])});
    if (inquiry.session.source().has(Evidence::fieldValues))
      attemptPart(inquiry.work.diagnostics, "an object's fields", [&] {
        each.detail =
            object(inquiry,
                   {.address = each.address, .limit = kPortraitItems, .staticsOf = each.mirrored});
      });
    if (!each.path) continue;
    if (index < kPathsWithNotes) addNotes(*each.path, marking);
    const auto [root, isNew] = roots.try_emplace(each.path->root.id);
    if (isNew) root->second = describeRoot(inquiry.jvm(), each.path->root);
    each.root = root->second;
  }
  return answer;
}

std::vector<Node> largestInstances(const DominatorTree& tree) {
  const Marking& marking = tree.marking();
  const size_t classCount = tree.graph().jvm().classes().all().size();
  std::vector<Node> largest(classCount, kRootNode);
  std::vector<uint64_t> bytes(classCount);
  for (Node node = 1; node < marking.nodeCount(); ++node) {
    const uint32_t klass =
        tree.graph().objects().classAndLengthOf(marking.objectOf(node)).classIndex;
    if (tree.retainedBytes(node) <= bytes[klass]) continue;
    largest[klass] = node;
    bytes[klass] = tree.retainedBytes(node);
  }
  return largest;
}

}  // namespace jddr::answers
