#include "base/parallel.h"
#include "commands/common_options.h"
#include "shell/line.h"

namespace jddr {

Settings Settings::changedBy(Words& words) const {
  const Arguments given = extractOptions(answerOptions(), words);
  if (given.has("--json") && given.has("--csv")) throw UsageError("give --json or --csv, not both");
  if (given.count("--jobs") == 0U) throw UsageError("--jobs must be at least 1");
  Settings changed = *this;
  if (given.has("--json")) changed.format = Format::json;
  if (given.has("--csv")) changed.format = Format::csv;
  changed.jobs = static_cast<unsigned>(
      std::min<uint64_t>(given.count("--jobs").value_or(jobs), availableCores()));
  changed.memoryLimitBytes = given.byteSize("--memory-limit").value_or(memoryLimitBytes);
  changed.quiet |= given.has("--quiet");
  changed.verbose |= given.has("--verbose");
  changed.redact |= given.has("--redact");
  changed.help |= given.has("--help");
  return changed;
}

}  // namespace jddr
