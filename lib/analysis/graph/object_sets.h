#pragma once

#include <map>

#include "analysis/graph/dominator_tree.h"
#include "analysis/graph/paths.h"

// Questions about many objects at once. A set is a Bitmap of ObjectIds, whose dead members count
// for nothing.
namespace jddr {

/// The members, and all that would be freed with them.
Bitmap retainedSetOf(const Marking& marking, const Bitmap& members, Work& work);

/// The objects at which the shortest paths to some members agree in class and field.
struct MergedStep {
  uint32_t depth = 0;
  std::string link;       ///< From the step above: a field, "[*]" or a label. At depth 0, the root.
  std::string className;  ///< "class NAME" for a class itself.
  Address example = 0;
  uint64_t objects = 0;  ///< The links of a chain are all in one step.
  uint64_t members = 0;  ///< That are here or below.
};

/// Depth first, and the steps with most members first.
std::vector<MergedStep> mergePaths(const Marking& marking, const Bitmap& members, Work& work);

/// Calls `visit(node, parent, link)` for each of `nodes` and each on the way to one, parents first.
/// `link` is empty for a root, and does not tell an array's elements apart.
void forEachStepTo(const Marking& marking, Bitmap nodes, Work& work,
                   const std::function<void(Node, Node, const Link&)>& visit);

struct ReferrerGroup {
  std::string className;  ///< For a static field, the class that declares it.
  std::string field;
  bool isStatic = false;
  bool strong = true;
  uint64_t referrers = 0;
  uint64_t references = 0;
  Address example = 0;
};

/// The live objects that refer to members, by class and field. Most references first.
std::vector<ReferrerGroup> groupReferrers(const Marking& marking, const Bitmap& members,
                                          Work& work);

struct DominatorGroup {
  std::string className;  ///< "class NAME" for statics. Empty for the members that have none.
  uint64_t dominators = 0;
  Tally members;
  uint64_t retainedBytes = 0;  ///< By those members.
  Address example = 0;         ///< The dominator of the one that retains most.
};

/// The nearest dominator of each member that is neither the JDK's nor a member, by class.
std::vector<DominatorGroup> groupDominators(const DominatorTree& tree, const Bitmap& members,
                                            Work& work);

/// What the objects at the end of each path of fields retain. A path starts at its last static
/// field or at a root, and has no indexes: "com.example.Main.SERVICE.sessions". It leaves out those
/// below a ten-thousandth of the heap, and the insides of the JDK's collections.
std::map<std::string, uint64_t> retainedByHolder(const DominatorTree& tree, Work& work);

}  // namespace jddr
