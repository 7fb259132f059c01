#pragma once

#include "analysis/answers/inquiry.h"

namespace jddr::answers {

struct LargeCollection : Object {
  uint64_t size = 0;
  std::optional<double> fill;  ///< The share of its array that is in use, if it has one.
  uint64_t retainedBytes = 0;
  std::string holder;
};

/// The `count` live collections with most entries. One that only wraps another is left out.
std::vector<LargeCollection> collections(const Inquiry& inquiry, uint64_t count);

/// The live References of one class.
struct ReferenceKind {
  const Class* klass = nullptr;
  uint64_t instances = 0;
  uint64_t cleared = 0;
  uint64_t deadReferents = 0;  ///< That nothing holds strongly.
};

struct References {
  std::vector<ReferenceKind> classes;  ///< Most instances first.
  /// What only references of each strength, and no stronger ones, keep from being collected.
  std::vector<std::pair<ReferenceStrength, Tally>> onlyHeld;
  Histogram awaitingFinalization;  ///< Queued, and so held until their finalizers have run.
};

References references(const Inquiry& inquiry);

}  // namespace jddr::answers

namespace jddr {
/// "soft".
std::string_view nameOf(ReferenceStrength strength);
}  // namespace jddr
