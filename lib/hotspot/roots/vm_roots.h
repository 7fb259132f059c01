#pragma once

#include "hotspot/roots/root_list.h"

namespace jddr::hotspot::execution {

/// The roots that belong to no thread. Damage to one table costs only that table.
void addVmRoots(const Runtime& runtime, const std::vector<Thread>& threads, RootList& roots,
                Diagnostics& diagnostics);

/// What classes and loaders keep alive through the VM's own structures.
void addMetadataEdges(const Runtime& runtime, std::vector<HiddenEdge>& edges,
                      Diagnostics& diagnostics);

}  // namespace jddr::hotspot::execution
