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

}  // namespace jddr
