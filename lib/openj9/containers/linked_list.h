#pragma once

#include <functional>
#include <unordered_set>

#include "base/errors.h"

// Every container's walk visits what it can reach, and then throws CorruptData if it met damage.

namespace jddr::openj9 {

/// Bounds a walk of nodes that should each be met once.
class CycleGuard {
 public:
  void enter(Address node) {
    if (!seen_.insert(node).second) throw CorruptData(node, "its links form a cycle");
  }

 private:
  std::unordered_set<Address> seen_;
};

/// Follows `next`, a function or an accessor such as `&J9ClassPointer::nextClassInSegment`, to
/// null.
template <class Node, class Next, class Visit>
void forEachLinked(Node first, const Next& next, const Visit& visit) {
  CycleGuard guard;
  for (Node node = first; !node.isNull(); node = std::invoke(next, node)) {
    guard.enter(node.address());
    visit(node);
  }
}

}  // namespace jddr::openj9
