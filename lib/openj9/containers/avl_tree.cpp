#include "openj9/containers/containers.h"

namespace jddr::openj9 {
namespace {

// The low bits of a link hold the node's balance (omravldefines.h).
constexpr uint64_t kBalanceBits = 3;

J9AVLTreeNodePointer followLink(IDATAPointer link) {
  const Scalar distance = link.at(0) & ~Scalar(int{kBalanceBits});
  return J9AVLTreeNodePointer::cast(link.context(),
                                    distance == 0 ? distance : link.asUDATA() + distance);
}

J9AVLTreeNodePointer rootOf(J9AVLTreePointer tree) {
  return tree.isNull() ? J9AVLTreeNodePointer::cast(tree) : tree.rootNode().untag(kBalanceBits);
}

}  // namespace

void forEachInTree(J9AVLTreePointer tree, const std::function<void(J9AVLTreeNodePointer)>& visit) {
  CycleGuard guard;
  std::vector<J9AVLTreeNodePointer> ancestors;
  for (J9AVLTreeNodePointer node = rootOf(tree); !node.isNull() || !ancestors.empty();) {
    for (; !node.isNull(); node = followLink(node.leftChildEA())) {
      guard.enter(node.address());
      ancestors.push_back(node);
    }
    visit(ancestors.back());
    node = followLink(ancestors.back().rightChildEA());
    ancestors.pop_back();
  }
}

J9AVLTreeNodePointer findInTree(
    J9AVLTreePointer tree, const std::function<std::weak_ordering(J9AVLTreeNodePointer)>& compare) {
  // No balanced tree that fits in memory is deeper.
  constexpr unsigned kMaxDepth = 96;
  J9AVLTreeNodePointer node = rootOf(tree);
  for (unsigned depth = 0; !node.isNull(); ++depth) {
    if (depth == kMaxDepth) throw CorruptData(node.address(), "its links form a cycle");
    const std::weak_ordering order = compare(node);
    if (std::is_eq(order)) break;
    node = followLink(std::is_lt(order) ? node.leftChildEA() : node.rightChildEA());
  }
  return node;
}

}  // namespace jddr::openj9
