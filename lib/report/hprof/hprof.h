#pragma once

#include "analysis/graph/marking.h"
#include "report/files/output_file.h"

namespace jddr {

struct HprofOptions {
  bool liveOnly = false;
  bool redact = false;  ///< Zeros for the elements of primitive arrays, and so for all text.
  uint64_t unixMilliseconds = 0;
};

/// Writes the heap with its roots and stacks in the binary HPROF format, a little at a time.
/// Returns the number of objects.
uint64_t writeHprof(const Marking& marking, const HprofOptions& options, OutputFile& file,
                    Work& work);

}  // namespace jddr
