#pragma once

#include "analysis/answers/events.h"
#include "analysis/answers/gates.h"
#include "analysis/answers/heap.h"
#include "analysis/answers/portraits.h"
#include "analysis/answers/triage.h"
#include "analysis/threads/wait_graph.h"

namespace jddr::answers {

/// An answer, or why the dump has none.
template <class Answer>
struct Part {
  std::optional<Answer> answer;
  std::string error;
};

/// A class, a package or a loader.
struct HeapGroup {
  std::string name;
  Tally all;
  std::optional<Tally> live;  ///< Nothing if the roots cannot be read.
  uint64_t retainedBytes = 0;
  Address largest = 0;  ///< The live object that retains most.
};

/// What a report shows first.
enum class Topic { crash, hang, fullHeap, none };

/// What a short report shows. A part that the dump cannot answer leaves the rest standing.
struct Digest {
  Triage triage;
  Topic topic = Topic::none;
  Part<Leaks> leaks;
  std::optional<Growth> growth;
  Diagnostics diagnostics;
};
/// `earlierPath` is as for growth().
Digest digest(const Inquiry& inquiry, const std::optional<std::string>& earlierPath = {});

/// What the page of `report` shows.
struct Overview : Digest {
  std::optional<Crash> crash;
  std::vector<WaitGraph> waitGraphs;  ///< Of the first hangs.
  LockClasses lockClasses;            ///< Of their threads.
  /// By GroupBy, and largest first.
  Part<std::map<GroupBy, std::vector<HeapGroup>>> groups;
  Part<Regions> regions;
  Part<std::vector<Tile>> treemap;
  std::vector<Address> tileObjects;  ///< By tile: the address of Tile::node.
  std::vector<Portrait> portraits;   ///< Of the suspects, then of the largest tiles and groups.
  Part<ThreadDump> threads;
  Part<Native> native;
  Part<Events> events;
};
Overview overview(const Inquiry& inquiry, const std::optional<std::string>& earlierPath = {});

}  // namespace jddr::answers
