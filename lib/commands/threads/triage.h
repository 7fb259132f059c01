#pragma once

#include <string>

#include "commands/command.h"

namespace jddr {

struct Verdict {
  std::string text;
  /// The same for dumps of the same trouble.
  std::string signature;
};

/// Fills the report with the triage of one dump. Only `withHeap` counts its objects.
Verdict reportTriage(Invocation& invocation, bool withHeap);

}  // namespace jddr
