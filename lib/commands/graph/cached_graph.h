#pragma once

#include "analysis/graph/dominator_tree.h"
#include "commands/session.h"

namespace jddr {

// Each is computed once for a session, from the one before it.
const ObjectGraph& objectGraphOf(Session& session, Work& work);
const Marking& markingOf(Session& session, Work& work);
const DominatorTree& dominatorTreeOf(Session& session, Work& work);

}  // namespace jddr
