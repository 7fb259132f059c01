#pragma once

#include <optional>

#include "commands/parsing.h"

namespace jddr {

struct Redirection {
  std::string path;
  bool append = false;
};

/// A line of the shell: COMMAND [| FILTER]... [> FILE].
struct Line {
  Words command;  ///< Empty for a blank line or a comment.
  std::vector<Words> filters;
  std::optional<Redirection> redirection;
};

/// Quotes group a word. `>`, `#` and `//` are special only at the start of one, so `vm->mainThread`
/// needs no quotes. Throws UsageError.
Line parseLine(std::string_view text);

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

/// Whether it is `sql` with a query that is not in quotes.
bool startsQuery(std::string_view line);

}  // namespace jddr
