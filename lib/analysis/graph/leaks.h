#pragma once

#include "analysis/graph/dominator_tree.h"
#include "analysis/graph/paths.h"

namespace jddr {

enum class SuspectKind {
  accumulation,  ///< One object under which the memory spreads out.
  instances,     ///< Many objects of one class that no single object holds, or that are held in the
                 ///< same way.
  classLoaders,  ///< Live loaders that each define the same classes, and are held in the same way.
};

/// "accumulation", "instances", "class_loaders".
std::string_view nameOf(SuspectKind kind);

struct LeakSuspect {
  SuspectKind kind = SuspectKind::accumulation;
  Object object;  ///< Of several, the one that retains most.
  uint64_t instances = 1;
  uint64_t retainedBytes = 0;  ///< By all of them.
  double share = 0;            ///< Of the live bytes.
  std::string summary;         ///< One sentence.
  Histogram holds;             ///< What is retained, with the suspect itself.
  RootPath path;  ///< Folded. From a root that outlasts the running methods, if there is one.
};

constexpr double kDefaultSuspectShare = 0.10;

/// Largest first. `minShare` of the live bytes makes a suspect; repeated loaders always are one.
/// No object counts in two.
std::vector<LeakSuspect> findLeakSuspects(const DominatorTree& tree, Work& work,
                                          double minShare = kDefaultSuspectShare);

/// Stores the suspects of the default share.
void saveLeakSuspects(const DominatorTree& tree, SectionWriter& index, Work& work);
/// Nothing if the index lacks them.
std::optional<std::vector<LeakSuspect>> loadLeakSuspects(const ObjectGraph& graph,
                                                         const StoredSections& index,
                                                         Tally& liveHeap, Work& work);

inline uint64_t shareOf(uint64_t bytes, double share) {
  return static_cast<uint64_t>(static_cast<double>(bytes) * share);
}

/// Goes down from each top-level object that retains at least `minBytes` to where its memory
/// spreads out, and gives the objects that own those places. None dominates another.
/// A thread's are given even if they are small, as each thread of a pool may have its like.
std::vector<Node> accumulationPoints(const DominatorTree& tree, uint64_t minBytes);

struct LoaderCopy {
  Node loader = kRootNode;
  std::vector<Node> classes;
};

/// Redeploying an application makes a new loader for the same classes; the old one should die.
struct RepeatedLoaders {
  std::string definedClass;  ///< Empty for loaders of one class that have no class in common.
  std::vector<LoaderCopy> copies;
};

std::vector<RepeatedLoaders> findRepeatedLoaders(const Marking& marking);

}  // namespace jddr
