#pragma once

#include "analysis/threads/hangs.h"

namespace jddr {

/// Who waits for whom in one hang, small enough to draw.
struct WaitGraph {
  struct Party {
    const Thread* thread = nullptr;  ///< Null for the VM, a queue, or threads that are left out.
    std::string label;
    std::string place;  ///< "Bank.debit(Bank.java:12)".
    std::vector<Frame> frames;
  };
  struct Arrow {
    size_t from = 0;
    size_t to = 0;
    std::string awaited;  ///< "monitor Bank"; empty where `to` says it all.
  };

  std::vector<Party> parties;
  std::vector<Arrow> arrows;
};

/// The hang's first threads, and those that wait for them or that they wait for.
WaitGraph waitGraphOf(const Hang& hang, const ThreadSet& threads, const std::vector<Wait>& waits,
                      Diagnostics& diagnostics);

}  // namespace jddr
