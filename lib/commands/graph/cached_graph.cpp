#include "commands/graph/cached_graph.h"

namespace jddr {

const ObjectGraph& objectGraphOf(Session& session, Work& work) {
  return session.cached<ObjectGraph>(work, [&](Work&) { return ObjectGraph(session.jvm(), work); });
}

const Marking& markingOf(Session& session, Work& work) {
  const ObjectGraph& graph = objectGraphOf(session, work);
  return session.cached<Marking>(work, [&](Work&) { return Marking(graph, work); });
}

const DominatorTree& dominatorTreeOf(Session& session, Work& work) {
  const Marking& marking = markingOf(session, work);
  return session.cached<DominatorTree>(work, [&](Work&) { return DominatorTree(marking, work); });
}

}  // namespace jddr
