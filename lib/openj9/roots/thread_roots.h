#pragma once

#include "openj9/roots/root_list.h"

namespace jddr::openj9::roots {

/// What each J9VMThread, its stack and its mounted virtual thread's stack refer to.
void addThreadRoots(const Jvm& jvm, RootList& roots, Diagnostics& diagnostics);

/// From each unmounted continuation to what its stack refers to.
void addContinuationEdges(const Jvm& jvm, std::vector<HiddenEdge>& edges, Work& work);

}  // namespace jddr::openj9::roots
