#include "shell/program.h"

#include <iostream>

#include "base/parallel.h"
#include "shell/interpreter.h"

namespace jddr {
namespace {

ExitStatus runWords(Words words, Settings& settings) {
  settings = settings.changedBy(words);
  const Arguments given = extractOptions(
      {{"--sysroot", "DIR"}, {"--ddr", "FILE"}, {"-c", "CMD"}, {"--version"}}, words);
  if (given.has("--version")) {
    std::cout << "jddr " JDDR_VERSION "\n";
    return ExitStatus::complete;
  }
  const OpenOptions options{given.text("--sysroot").value_or(""), given.text("--ddr").value_or("")};
  if (const auto call = findCall(words)) {
    std::vector<Parameter> parameters = call->command->parameters;
    parameters.insert(parameters.begin(), {"CORE", "", "", Parameter::Count::required});
    const Arguments arguments = parseArguments(parameters, call->words);
    Workspace workspace(arguments.text("CORE").value_or(""), options);
    return Interpreter(workspace, settings, std::cout, std::cerr)
        .run(*call->command, arguments, settings);
  }
  if (words.size() != 1) throw UsageError("usage: jddr COMMAND DUMP, or jddr DUMP [-c CMD]...");
  Workspace workspace(words[0], options);
  Interpreter interpreter(workspace, settings, std::cout, std::cerr);
  ExitStatus status = ExitStatus::complete;
  for (const std::string& line : given.all("-c"))
    status = worseOf(status, interpreter.runLine(line));
  for (std::string line; !given.has("-c") && std::getline(std::cin, line);)
    status = worseOf(status, interpreter.runLine(line));
  return status;
}

}  // namespace

int runProgram(const std::vector<std::string>& arguments) {
  std::ios::sync_with_stdio(false);
  Settings settings{.jobs = availableCores()};
  Workspace none("", {});
  return static_cast<int>(Interpreter(none, settings, std::cout, std::cerr).guarded(settings, [&] {
    return runWords(arguments, settings);
  }));
}

}  // namespace jddr
