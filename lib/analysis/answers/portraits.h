#pragma once

#include "analysis/answers/graph.h"
#include "analysis/answers/object.h"

namespace jddr::answers {

/// What `object`, `dominators`, `histo --of` and `path` would each say of one live object.
struct Portrait : Object {
  const Class* mirrored = nullptr;
  uint64_t retainedBytes = 0;
  std::optional<ObjectDetail> detail;  ///< Nothing if the dump has no field values.
  Histogram holds;                     ///< What it retains, with itself.
  std::optional<RootPath> path;        ///< Nothing if it is more than kMaxSteps from a root.
  std::string root;

  static constexpr size_t kMaxSteps = 200;
};

/// One for each of `nodes`, which are distinct and fewer than 65,536, at the cost of one pass over
/// the live objects.
std::vector<Portrait> portraits(const Inquiry& inquiry, const std::vector<Node>& nodes);

/// By Class::index: the instance that retains most, or kRootNode.
std::vector<Node> largestInstances(const DominatorTree& tree);

}  // namespace jddr::answers
