#pragma once

#include <optional>
#include <string>
#include <vector>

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

struct ClassGrowth {
  std::string name;
  Tally before;
  Tally after;

  int64_t instancesDelta() const {
    return static_cast<int64_t>(after.instances - before.instances);
  }
  int64_t bytesDelta() const { return static_cast<int64_t>(after.bytes - before.bytes); }
};

/// A class's name without the address that the VM gives a lambda or another hidden class, which
/// differs in every run: "Main$$Lambda$1/0x0000000800c00a00" gives "Main$$Lambda$1".
std::string stableClassName(std::string_view name);

/// Every class of either histogram, by its stable name. The greatest growth in bytes is first.
std::vector<ClassGrowth> compareHistograms(const Histogram& before, const Histogram& after);

/// "+1.5 MiB", "-24 bytes".
std::string signedBytes(int64_t delta);

}  // namespace jddr
