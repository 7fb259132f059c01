#include "analysis/graph/owners.h"

#include "analysis/gates/baseline.h"
#include "jdk/thread_object.h"

namespace jddr {
namespace {

constexpr std::string_view kThreadLocalMap = "java.lang.ThreadLocal$ThreadLocalMap";
constexpr std::string_view kThreadLocalEntry = "java.lang.ThreadLocal$ThreadLocalMap$Entry";
constexpr std::string_view kPlumbingPrefixes[] = {"java.",    "javax.",       "jdk.",   "sun.",
                                                  "com.sun.", "com.ibm.oti.", "openj9."};
// A holder that is further up than this is at the far end of a linked list.
constexpr size_t kMaxHolderSteps = 64;

const std::string& nameOfObject(const ObjectGraph& graph, ObjectId id) {
  const Class* mirrored = graph.mirroredBy(id);
  return (mirrored != nullptr ? *mirrored : graph.classOf(id)).name;
}

/// Null for an element or a reference that only the VM sees.
const Field* fieldBetween(const ObjectGraph& graph, ObjectId from, ObjectId to) {
  // A loader has thousands of classes, and none of them in a field.
  if (graph.classOf(from).isArray() || (graph.mirroredBy(to) && !graph.mirroredBy(from)))
    return nullptr;
  return strongestLink(graph, from, to).field;
}

std::string nameOfThreadLocal(const Marking& marking, const Object& entry) {
  const ObjectGraph& graph = marking.graph();
  const auto key = ObjectReader(graph.jvm()).field(entry, "referent");
  if (!key) return {};
  const Node node = key->address() == 0 ? kRootNode : marking.nodeOf(graph.require(key->address()));
  if (node == kRootNode) return "a ThreadLocal that is gone, and was never removed";
  return "the ThreadLocal in " + describeHolder(marking, node);
}

}  // namespace

bool isPlumbing(const Class& klass) {
  return klass.isArray() || std::ranges::any_of(kPlumbingPrefixes, [&](std::string_view prefix) {
           return klass.name.starts_with(prefix);
         });
}

Owners::Owners(const DominatorTree& tree, std::span<const Node> nodes, Work& work) : tree_(tree) {
  const ObjectGraph& graph = tree.graph();
  Search& shortest = searches_.emplace_back(Search{&tree.marking()});
  const auto isOnlyOfThread = [&](Node node) {
    while (tree.dominatorOf(node) != kRootNode) node = tree.dominatorOf(node);
    return tree.object(node).klass->extends("java.lang.Thread");
  };
  std::vector<Node> passing;
  for (const Node node : nodes) {
    places_[node] = {&shortest, node};
    const Cause cause = trace(shortest, node);
    if ((!cause.isLasting || cause.passesThreadLocal) && !isOnlyOfThread(node))
      passing.push_back(node);
  }
  if (passing.empty()) return;

  Bitmap maps(graph.objects().budget(work), graph.objects().size());
  const std::vector<Class>& classes = graph.jvm().classes().all();
  for (const ObjectId id : graph.objects().withShape([&](const ObjectShape& shape) {
         return classes[shape.classIndex].name == kThreadLocalMap;
       }))
    maps.addAlone(id);
  passing = searchAgain(passing, {.lastingRootsOnly = true, .barriers = &maps}, work);
  std::erase_if(passing, [&](Node node) { return causeOf(node).isLasting; });
  if (!passing.empty() && maps.count() != 0) searchAgain(passing, {.lastingRootsOnly = true}, work);
}

std::vector<Node> Owners::searchAgain(const std::vector<Node>& nodes, MarkingLimits limits,
                                      Work& work) {
  for (const Node node : nodes) limits.goals.push_back(tree_.marking().objectOf(node));
  const Diagnostics ofTheWholeMarking = work.diagnostics;
  const Marking& marking = markings_.emplace_back(tree_.graph(), work, limits);
  work.diagnostics = ofTheWholeMarking;
  Search& search = searches_.emplace_back(Search{&marking});
  const std::vector<Node> found = marking.nodesOf(limits.goals);
  std::vector<Node> missed;
  for (size_t index = 0; index < nodes.size(); ++index) {
    if (found[index] == kRootNode) {
      missed.push_back(nodes[index]);
    } else {
      places_[nodes[index]] = {&search, found[index]};
    }
  }
  return missed;
}

Owners::Cause Owners::trace(Search& search, Node node) const {
  const Marking& marking = *search.marking;
  const ObjectGraph& graph = tree_.graph();
  std::vector<Node> unknown;
  Node above = node;
  for (; above != kRootNode && !search.causes.contains(above); above = marking.parentOf(above))
    unknown.push_back(above);
  for (; !unknown.empty(); above = unknown.back(), unknown.pop_back()) {
    const ObjectId object = marking.objectOf(unknown.back());
    const std::string name = stableClassName(nameOfObject(graph, object));
    Cause cause;
    if (above == kRootNode) {
      cause = {Fingerprint().add(name).value(), object, marking.rootOf(unknown.back()).isLasting()};
    } else if (cause = search.causes[above];
               &graph.classOf(object) != &graph.classOf(marking.objectOf(above)) ||
               graph.mirroredBy(object)) {
      // The links of a chain count as one, however many there are.
      const Field* field = fieldBetween(graph, marking.objectOf(above), object);
      cause.way = Fingerprint().add(cause.way, name, field != nullptr ? field->name : "").value();
      if (field != nullptr && field->staticAddress != 0) cause.anchor = object;
    }
    cause.passesThreadLocal |= name == kThreadLocalMap;
    search.causes[unknown.back()] = cause;
  }
  return search.causes[node];
}

Owners::Cause Owners::causeOf(Node node) {
  const auto [search, own] = places_.at(node);
  return trace(*search, own);
}

RootPath Owners::pathOf(Node node) const {
  const auto [search, own] = places_.at(node);
  RootPath path = folded(pathTo(*search->marking, own));
  addNotes(path, tree_.marking());
  return path;
}

void addNotes(RootPath& path, const Marking& marking) {
  const Jvm& jvm = marking.graph().jvm();
  if (jvm.store() != nullptr && jvm.store()->listsReferences()) return;
  for (PathStep& step : path.steps) {
    try {
      if (step.object.klass->extends("java.lang.Thread")) {
        step.note =
            fmt::format("thread \"{}\"", threadNameAt(ObjectReader(jvm), step.object.address));
      } else if (step.object.klass->name == kThreadLocalEntry) {
        step.note = nameOfThreadLocal(marking, step.object);
      }
    } catch (const CorruptData&) {
      step.note = "of a name that cannot be read";
    } catch (const Unanswerable&) {
      step.note = "of a name that cannot be read";
    }
  }
}

std::string describeHolder(const Marking& marking, Node node) {
  const ObjectGraph& graph = marking.graph();
  for (size_t steps = 0; steps < kMaxHolderSteps; ++steps) {
    const Node parent = marking.parentOf(node);
    if (parent == kRootNode) return describeRoot(graph.jvm(), marking.rootOf(node));
    const ObjectId from = marking.objectOf(parent);
    const Field* field = isPlumbing(graph.classOf(from)) && !graph.mirroredBy(from)
                             ? nullptr
                             : fieldBetween(graph, from, marking.objectOf(node));
    if (field != nullptr && (field->staticAddress != 0 || !graph.mirroredBy(from)))
      return fmt::format("{}{}.{}", field->staticAddress != 0 ? "static " : "",
                         (field->staticAddress != 0 ? *field->declarer : graph.classOf(from)).name,
                         field->name);
    node = parent;
  }
  return "a chain of " + graph.classOf(marking.objectOf(node)).name;
}

std::vector<std::string> describeHolders(const Marking& marking,
                                         std::span<const ObjectId> objects) {
  std::vector<std::string> holders;
  for (const Node node : marking.nodesOf(objects))
    holders.push_back(node == kRootNode ? "" : describeHolder(marking, node));
  return holders;
}

}  // namespace jddr
