#pragma once

#include "analysis/histogram.h"
#include "commands/command.h"

namespace jddr {

/// The session's one count of the heap.
inline const HeapCensus& censusOf(const Invocation& invocation) {
  const Jvm& jvm = invocation.jvm();
  return invocation.session.cached<HeapCensus>(invocation.work,
                                               [&](Work& work) { return takeCensus(jvm, work); });
}

}  // namespace jddr
