#pragma once

#include "analysis/answers/inquiry.h"
#include "analysis/graph/object_sets.h"

namespace jddr::answers {

/// The live ones among some objects.
struct ObjectSet {
  Bitmap members;
  Tally live;
  uint64_t dead = 0;
};

/// Throws Unanswerable if no class matches.
ObjectSet setOfClasses(const Inquiry& inquiry, std::string_view pattern);
/// Throws Unanswerable if no object starts at one of them.
ObjectSet setOfAddresses(const Inquiry& inquiry, std::span<const Address> addresses);

template <class Row>
struct OfSet {
  Tally live;
  uint64_t dead = 0;
  std::vector<Row> rows;
};

OfSet<MergedStep> mergedPaths(const Inquiry& inquiry, const ObjectSet& set);
OfSet<ReferrerGroup> referrerGroups(const Inquiry& inquiry, const ObjectSet& set);
OfSet<DominatorGroup> dominatorGroups(const Inquiry& inquiry, const ObjectSet& set);

}  // namespace jddr::answers
