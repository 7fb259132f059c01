#pragma once

#include <optional>
#include <string>

#include "analysis/histogram.h"

namespace jddr {

/// A saved answer of `histo --json`.
struct Baseline {
  Histogram histogram;
  bool hasEveryClass = true;  ///< False if --limit cut its rows; its total is still whole.
  std::optional<bool> live;   ///< Whether it counts only live objects, if it says.
};

/// Takes UTF-8, or the UTF-16 that Windows PowerShell's `>` writes. Throws UsageError, naming
/// `path`, if the text is not a whole histogram.
Baseline parseBaseline(std::string_view bytes, const std::string& path);
Baseline readBaseline(const std::string& path);

}  // namespace jddr
