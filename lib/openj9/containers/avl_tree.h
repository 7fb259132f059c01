#pragma once

#include <compare>
#include <functional>

#include "structures/openj9/containers.h"

namespace jddr::openj9 {

/// Visits the nodes in the tree's order; a null tree is empty.
void forEachInTree(J9AVLTreePointer tree, const std::function<void(J9AVLTreeNodePointer)>& visit);

/// The node for which `compare` gives equal, or null. Less goes to the left child.
J9AVLTreeNodePointer findInTree(
    J9AVLTreePointer tree, const std::function<std::weak_ordering(J9AVLTreeNodePointer)>& compare);

}  // namespace jddr::openj9
