#pragma once

#include <list>

#include "analysis/graph/dominator_tree.h"
#include "analysis/graph/paths.h"

namespace jddr {

/// Finds the paths that would have to be cut to free some objects. The shortest may only be
/// passing: at an OutOfMemoryError the leaking map is often `this` in some frame, or is also in a
/// ThreadLocal, but the static field behind it is the one to fix.
class Owners {
 public:
  /// What objects that are held in the same way have in common.
  struct Cause {
    uint64_t way = 0;     ///< Stands for the classes and fields along the path, but no indexes.
    ObjectId anchor = 0;  ///< What the path's last static field, or else its root, refers to.
    bool isLasting = true;
    bool passesThreadLocal = false;
  };

  Owners(const DominatorTree& tree, std::span<const Node> nodes, Work& work);

  // For one of those nodes.
  Cause causeOf(Node node);
  /// Folded, and with its steps' notes.
  RootPath pathOf(Node node) const;

 private:
  struct Search {
    const Marking* marking = nullptr;
    std::unordered_map<Node, Cause> causes;
  };

  Cause trace(Search& search, Node node) const;
  /// Returns those that it did not reach.
  std::vector<Node> searchAgain(const std::vector<Node>& nodes, MarkingLimits limits, Work& work);

  const DominatorTree& tree_;
  std::list<Marking> markings_;
  std::list<Search> searches_;
  std::unordered_map<Node, std::pair<Search*, Node>> places_;
};

/// Notes the name of each thread, and of each ThreadLocal whose value the path goes through.
/// `marking` has no limits.
void addNotes(RootPath& path, const Marking& marking);

/// "static com.example.Main.CACHE", "com.example.Service.sessions", or a root: the nearest field
/// on the way to a node that is not of the JDK's own workings.
std::string describeHolder(const Marking& marking, Node node);

/// The same for several objects. Empty for one that is dead.
std::vector<std::string> describeHolders(const Marking& marking, std::span<const ObjectId> objects);

/// Whether it is of the JDK, or an array: seldom what a user can change.
bool isPlumbing(const Class& klass);

}  // namespace jddr
