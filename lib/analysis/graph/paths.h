#pragma once

#include <map>
#include <optional>

#include "analysis/graph/marking.h"

namespace jddr {

struct PathStep {
  Object object;
  /// For a java.lang.Class object, the class that it stands for.
  const Class* mirrored = nullptr;
  std::optional<Link> link;  ///< To the next object; nothing for the last.
  uint64_t foldedSteps = 0;  ///< How many steps like the last few were left out after this one.
  std::string note;          ///< Which thread or ThreadLocal it is.

  /// The object's class, or for a static field the class that declares it.
  const std::string& className() const {
    return link && link->isStatic() ? link->field->declarer->name : object.klass->name;
  }
};

/// A chain of references. Its first step is the object that the root refers to.
struct RootPath {
  GraphRoot root;
  std::vector<PathStep> steps;
};

/// A strong one, if there is one. "<unreadable>" if there is none.
Link strongestLink(const ObjectGraph& graph, ObjectId from, ObjectId to);

/// From the first of a pair to the second.
using LinkMap = std::map<std::pair<ObjectId, ObjectId>, std::optional<Link>>;
/// Fills in each link that exists. An array that holds many of the objects is read once.
void findLinks(const ObjectGraph& graph, LinkMap& links);

/// The shortest path to each node, folded; nothing where that has more than `maxSteps`.
std::vector<std::optional<RootPath>> shortPathsTo(const Marking& marking,
                                                  std::span<const Node> nodes, size_t maxSteps);
/// The shortest path to a node.
RootPath pathTo(const Marking& marking, Node node);
/// Nothing for an object that is not marked.
std::optional<RootPath> shortestPath(const Marking& marking, ObjectId object);

struct RootPaths {
  std::vector<RootPath> paths;  ///< Shortest first.
  uint64_t total = 0;
};

/// Every way in which the object is held: a path for each of its roots, and the shortest path
/// through each referrer that does not itself depend on the object. Only `limit` are built.
RootPaths allPaths(const ObjectGraph& graph, ObjectId object, SlotFilter filter, uint64_t limit,
                   Work& work);

/// Keeps the first turn of each run of repeated steps, as along a linked list.
RootPath folded(RootPath path);

/// "stack of thread "main", in Leak.main (Leak.java:40)".
std::string describeRoot(const Jvm& jvm, const Root& root);

/// The objects that refer to `object` in any way, dead or alive, in address order.
std::vector<ObjectId> referrersOf(const ObjectGraph& graph, ObjectId object, Work& work);

}  // namespace jddr
