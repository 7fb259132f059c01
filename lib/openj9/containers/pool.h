#pragma once

#include <functional>

#include "structures/openj9/containers.h"

namespace jddr::openj9 {

using ElementVisitor = std::function<void(VoidPointer element)>;

/// Visits the address of each element in use; a null pool is empty.
void forEachInPool(J9PoolPointer pool, const ElementVisitor& visit);

}  // namespace jddr::openj9
