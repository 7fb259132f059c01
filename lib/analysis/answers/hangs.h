#pragma once

#include "analysis/answers/threads.h"

namespace jddr::answers {

struct Hangs : Deadlocks {
  std::vector<Hang> findings;  ///< The deadlocks first.
};

/// It walks the heap only if the program uses virtual threads.
Hangs hangs(const Inquiry& inquiry);

/// The same for hangs of the same cause: "deadlock in Bank.credit, Bank.debit". There must be one.
std::string signatureOf(const Hangs& hangs, Diagnostics& diagnostics);

}  // namespace jddr::answers
