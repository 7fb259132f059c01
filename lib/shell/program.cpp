#include "shell/program.h"

#include <llvm/Support/BuryPointer.h>
#include <unistd.h>

#include <iostream>
#include <utility>

#include "base/fatal_signals.h"
#include "base/parallel.h"
#include "commands/parsing.h"
#include "shell/command_line.h"
#include "shell/interpreter.h"

namespace jddr {
namespace {

ExitStatus runStandardInput(Interpreter& interpreter) {
  ExitStatus status = ExitStatus::complete;
  forEachScriptLine(std::cin, [&](const std::string& line) {
    status = worseOf(status, interpreter.runLine(line));
    return interpreter.goesOn(status);
  });
  return status;
}

ExitStatus runRequest(const Request& request, const Settings& settings, Workspace& workspace) {
  const bool interactive = !request.command && !request.lines && isatty(STDIN_FILENO) != 0;
  Interpreter interpreter(workspace, settings, std::cout, std::cerr, detectTerminal(interactive));
  if (request.command != nullptr)
    return interpreter.runCommand(*request.command, request.arguments);

  const ExitStatus opened =
      workspace.path().empty() ? ExitStatus::complete : interpreter.openDump();
  if (opened != ExitStatus::complete && opened != ExitStatus::partial) return opened;
  if (interactive) {
    runRepl(interpreter, workspace);
    return ExitStatus::complete;
  }
  return worseOf(opened, request.lines ? interpreter.runLines(*request.lines, request.echo)
                                       : runStandardInput(interpreter));
}

ExitStatus runWords(const Words& words, Settings& settings, Ending ending) {
  const Request request = parseCommandLine(words, settings);
  if (request.version) {
    std::cout << "jddr " JDDR_VERSION "\n";
    return ExitStatus::complete;
  }
  auto workspace = std::make_unique<Workspace>(request.dumpPath, request.openOptions);
  Transcript& transcript = workspace->shell.transcript = request.transcript;
  if (!transcript.path.empty())
    transcript.file = workspace->openOutput(transcript.path, !transcript.overwrite);
  const ExitStatus status = runRequest(request, settings, *workspace);
  const bool lost = std::exchange(transcript, {}).lost;
  if (ending == Ending::exits) llvm::BuryPointer(std::move(workspace));
  return lost ? worseOf(status, ExitStatus::unanswerable) : status;
}

}  // namespace

int runProgram(const std::vector<std::string>& arguments, Ending ending) {
  handleFatalSignals();
  std::ios::sync_with_stdio(false);
  Settings settings{.jobs = availableCores()};
  Workspace none("", {});
  return static_cast<int>(Interpreter(none, settings, std::cout, std::cerr).guarded(settings, [&] {
    return runWords(arguments, settings, ending);
  }));
}

}  // namespace jddr
