#pragma once

#include "commands/parsing.h"

namespace jddr {

enum class Format { text, json, csv };

/// The options that hold for a whole run, or for the one line that they are typed on.
struct Settings {
  Format format = Format::text;
  unsigned jobs = 1;
  uint64_t memoryLimitBytes = UINT64_MAX;
  bool quiet = false;
  bool verbose = false;
  bool redact = false;
  bool help = false;

  /// These settings, changed by the options that it takes out of `words`.
  Settings changedBy(Words& words) const;
};

}  // namespace jddr
