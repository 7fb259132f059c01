#pragma once

#include <functional>

#include "analysis/graph/marking.h"

namespace jddr {

/// More are counted in a diagnostic.
constexpr size_t kMaxProblems = 100'000;

struct Verification {
  uint64_t objects = 0;
  std::vector<Problem> problems;  ///< By address.
};

/// Checks every header, size, reference, root and table of the collector.
///
/// Most collectors let the references of a dead object dangle. So `marking` is called, only if one
/// does dangle, to tell whether its holder is alive.
Verification verifyHeap(const Jvm& jvm, Work& work, const std::function<const Marking&()>& marking);

}  // namespace jddr
