#pragma once

#include <string>
#include <string_view>

#include "session/session.h"

namespace jddr::test {

struct CommandResult {
  int status = 0;  ///< The exit status.
  std::string out;
  std::string errors;
};

/// Runs lines as they are typed in the REPL: "histo --limit 3 --json".
CommandResult runCommand(Session& session, std::string_view lines);

}  // namespace jddr::test
