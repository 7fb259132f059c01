#pragma once

#include "analysis/graph/marking.h"
#include "report/hprof/hprof_classes.h"

namespace jddr::hprof {

/// Appends each thread's stack to `records`, and every root to `entries`.
void writeRoots(const Marking& marking, Names& names, Buffer& records, Buffer& entries,
                Diagnostics& diagnostics);

}  // namespace jddr::hprof
