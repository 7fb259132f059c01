#pragma once

#include <functional>

#include "report/hprof/hprof_classes.h"

namespace jddr::hprof {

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

}  // namespace jddr::hprof
