#pragma once

#include <fmt/format.h>

#include <functional>
#include <unordered_set>

#include "base/errors.h"

namespace jddr {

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

/// The same for a list that leads back to its first node.
template <class Node, class Next, class Visit>
void forEachInRing(Node first, const Next& next, const Visit& visit) {
  const auto nextOrEnd = [&](const Node& node) {
    const Node following = std::invoke(next, node);
    if (following.isNull()) throw CorruptData(node.address(), "the ring is broken");
    return following == first ? Node(first.context(), 0) : following;
  };
  forEachLinked(first, nextOrEnd, visit);
}

/// Compares the length of a list with the VM's own count. A running thread may have changed one of
/// the two and not yet the other, so they may differ by one.
inline void checkCount(Address list, uint64_t found, uint64_t counted) {
  if (found + 1 < counted || counted + 1 < found)
    throw CorruptData(list, "it has {} of the {} that the VM counts", found, counted);
}

}  // namespace jddr
