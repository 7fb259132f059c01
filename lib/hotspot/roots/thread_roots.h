#pragma once

#include "hotspot/roots/root_list.h"

namespace jddr::hotspot::execution {

/// What the JavaThread holds, its frames and its JNI local references.
void addThreadRoots(const Runtime& runtime, const Thread& thread, RootList& roots,
                    Diagnostics& diagnostics);

/// An edge from a jdk.internal.vm.StackChunk to each object that its frames keep alive.
void addFrozenReferences(const Runtime& runtime, const Object& chunk,
                         std::vector<HiddenEdge>& edges, Diagnostics& diagnostics);

}  // namespace jddr::hotspot::execution
