#pragma once

#include "base/diagnostics.h"
#include "report/report.h"

namespace jddr {

// A dump chooses how long its names and stacks are. These keep a summary of it short.

/// With "..." in place of what is past `maxBytes`.
std::string cutAt(std::string_view text, size_t maxBytes);

/// The report's lines, unindented. Lines that repeat, as a recursion's do, stand once with a count,
/// and then the middle is left out if there are still more than `maxLines`.
std::vector<std::string> foldedLinesOf(const Report& report, size_t maxLines);

struct CountedDiagnostic : Diagnostic {
  uint64_t count = 1;
};
/// The first of those that differ only in numbers and quoted names stands for all. Damage comes
/// before warnings.
std::vector<CountedDiagnostic> foldedDiagnostics(const Diagnostics& diagnostics);

}  // namespace jddr
