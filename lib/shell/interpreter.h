#pragma once

#include <iosfwd>

#include "commands/workspace.h"
#include "shell/command_table.h"
#include "shell/filters.h"
#include "shell/line.h"
#include "shell/terminal.h"

namespace jddr {

enum class ExitStatus {
  complete = 0,
  failed = 1,
  usage = 2,
  unanswerable = 3,
  partial = 4,
  interrupted = 130,  ///< As shells report SIGINT.
};

/// The status of a script in which one command gave `left` and another `right`.
ExitStatus worseOf(ExitStatus left, ExitStatus right);

/// Runs commands on a workspace, and writes their answers.
class Interpreter {
 public:
  Interpreter(Workspace& workspace, Settings settings, std::ostream& out, std::ostream& errors,
              Terminal terminal = {})
      : workspace_(workspace),
        settings_(settings),
        out_(out),
        errors_(errors),
        terminal_(std::move(terminal)) {}

  /// A line as it is typed in the REPL.
  ExitStatus runLine(std::string_view text);
  /// Runs every line unless one quits or is interrupted. `echo` prints each before its answer.
  ExitStatus runLines(const std::vector<std::string>& lines, bool echo);
  /// A command from the program's command line.
  ExitStatus runCommand(const Command& command, const Arguments& arguments);
  /// Opens the dump now, so that a script on a bad file fails once and not on every line.
  ExitStatus openDump();
  /// Runs `step`, and turns what it throws into a message and a status.
  ExitStatus guarded(const Settings& settings, const std::function<ExitStatus()>& step);

  /// Whether a script whose status so far is `status` goes on.
  bool goesOn(ExitStatus status) const {
    return !workspace_.shell.quit && status != ExitStatus::interrupted;
  }

 private:
  struct Route {
    std::vector<Filter> filters;
    std::optional<Redirection> redirection;
  };

  ExitStatus answer(const Command& command, const Arguments& arguments, const Settings& settings,
                    Route route);
  void write(const Report& report, const Diagnostics& diagnostics, Format format, Route route,
             const std::atomic<bool>& interrupted);
  ExitStatus runNextLines(const Settings& settings);
  void complain(const Diagnostic& diagnostic);
  void transcribe(std::string_view text);

  Workspace& workspace_;
  Settings settings_;
  std::ostream& out_;
  std::ostream& errors_;
  Terminal terminal_;
  unsigned scriptDepth_ = 0;
};

}  // namespace jddr
