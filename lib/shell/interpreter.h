#pragma once

#include <iosfwd>

#include "commands/lookup.h"
#include "commands/workspace.h"
#include "shell/settings.h"

namespace jddr {

enum class ExitStatus { complete = 0, failed = 1, usage = 2, unanswerable = 3, partial = 4 };

/// The status of a script in which one command gave `left` and another `right`.
ExitStatus worseOf(ExitStatus left, ExitStatus right);

/// Runs commands on a workspace, and writes their answers.
class Interpreter {
 public:
  Interpreter(Workspace& workspace, Settings settings, std::ostream& out, std::ostream& errors)
      : workspace_(workspace), settings_(settings), out_(out), errors_(errors) {}

  /// A line as it is typed in the REPL.
  ExitStatus runLine(std::string_view line);
  ExitStatus run(const Command& command, const Arguments& arguments, const Settings& settings);
  /// Runs `step`, and turns what it throws into a message and a status.
  ExitStatus guarded(const Settings& settings, const std::function<ExitStatus()>& step);

 private:
  Workspace& workspace_;
  Settings settings_;
  std::ostream& out_;
  std::ostream& errors_;
};

}  // namespace jddr
