#pragma once

#include "openj9/roots/root_list.h"
#include "structures/openj9/core.h"

namespace jddr::openj9::roots {

/// Whether the collector would unload the class once nothing refers to it or its loader.
bool canUnload(const Jvm& jvm, const openj9::J9ClassPointer& ramClass);

/// The loaders and the classes that never unload.
void addClassRoots(const Jvm& jvm, RootList& roots, Diagnostics& diagnostics);

/// From each class to its constants and call sites, and from each loader to its modules and to the
/// classes that it has found through other loaders.
void addClassEdges(const Jvm& jvm, std::vector<HiddenEdge>& edges, Diagnostics& diagnostics);

}  // namespace jddr::openj9::roots
