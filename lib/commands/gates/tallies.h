#pragma once

#include "commands/graph/cached_graph.h"
#include "commands/heap/census.h"

namespace jddr {

/// By Class::index, as `histo` counts with and without --live.
inline std::vector<Tally> talliesOf(const Invocation& invocation, bool live) {
  if (!live) return censusOf(invocation).byClass;
  const Marking& marking = markingOf(invocation.session, invocation.work);
  return tallyByClass(marking.graph(), marking.live());
}

}  // namespace jddr
