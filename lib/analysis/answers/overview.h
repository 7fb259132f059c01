#pragma once

#include "analysis/answers/graph.h"
#include "analysis/answers/heap.h"
#include "analysis/answers/triage.h"
#include "analysis/graph/dominator_tree.h"

namespace jddr::answers {

/// An answer, or why the dump has none.
template <class Answer>
struct Part {
  std::optional<Answer> answer;
  std::string error;
};

/// What `report` shows. A part that the dump cannot answer leaves the rest standing.
struct Overview {
  Triage triage;
  Part<Histo> histo;
  Part<Regions> regions;
  Part<Histo> retained;
  Part<Leaks> leaks;
  Part<std::vector<Tile>> treemap;
  Part<ThreadDump> threads;
  Diagnostics diagnostics;
};

Overview overview(const Inquiry& inquiry);

}  // namespace jddr::answers
