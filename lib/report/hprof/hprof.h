#pragma once

#include <functional>

#include "analysis/graph/marking.h"
#include "base/output_file.h"
#include "report/hprof/hprof_classes.h"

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

namespace hprof {

struct ObjectOptions {
  unsigned idBytes = 8;
  const Bitmap* only = nullptr;  ///< Null for every object.
  bool redact = false;
};

/// Encodes the objects as heap segments in parallel, and hands those to `write` in order. Returns
/// how many there were. What the dump lacks is written as zeros, and reported.
uint64_t writeObjects(const ObjectGraph& graph, const std::vector<ClassPlan>& plans,
                      const ObjectOptions& options, Work& work,
                      const std::function<void(std::string_view)>& write);

/// Appends each thread's stack to `records`, and every root to `entries`.
void writeRoots(const Marking& marking, Names& names, Buffer& records, Buffer& entries,
                Diagnostics& diagnostics);

}  // namespace hprof
}  // namespace jddr
