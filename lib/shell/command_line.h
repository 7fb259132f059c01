#pragma once

#include "commands/workspace.h"
#include "shell/command_table.h"
#include "shell/line.h"

namespace jddr {

/// What the program's arguments ask for.
struct Request {
  std::string dumpPath;  ///< Empty for `help` and --version.
  OpenOptions openOptions;
  bool version = false;

  const Command* command = nullptr;  ///< For one answer.
  Arguments arguments{Arguments::Values()};

  /// With neither these nor a command, lines come from standard input.
  std::optional<std::vector<std::string>> lines;
  bool echo = false;      ///< Print each line before its answer, as jdmpview does.
  Transcript transcript;  ///< Not yet opened.
};

/// Reads our own forms and jdmpview's. `settings` is changed first, so that a UsageError can be
/// reported in the format that was asked for.
Request parseCommandLine(Words words, Settings& settings);

}  // namespace jddr
