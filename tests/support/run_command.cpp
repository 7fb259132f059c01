#include "support/run_command.h"

#include <sstream>

#include "shell/interpreter.h"

namespace jddr::test {

CommandResult runCommand(Session& session, std::string_view lines) {
  Workspace workspace(session);
  std::ostringstream out;
  std::ostringstream errors;
  const ExitStatus status =
      Interpreter(workspace, {}, out, errors).runLines(splitAt('\n', lines), false);
  return {static_cast<int>(status), out.str(), errors.str()};
}

}  // namespace jddr::test
