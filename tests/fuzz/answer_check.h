#pragma once

#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "support/run_command.h"

namespace jddr::test {

/// Runs a line, and aborts on what the shell would hide: an exception of the standard library's,
/// which it reports like any error, or JSON that cannot be parsed.
inline void runAndCheck(Session& session, const std::string& line) {
  const CommandResult result = runCommand(session, line);
  bool isSound = result.status >= 0 && result.status <= 4;
  for (const char* mark : {"std::", "::at", "::reserve", "_M_", "basic_string", "bad optional",
                           "json.exception", "out of memory;"})
    if (result.errors.find(mark) != std::string::npos && line.find(mark) == std::string::npos)
      isSound = false;
  if (result.out.starts_with(R"({"schema_version")") && line.find('|') == std::string::npos)
    isSound = isSound && nlohmann::json::accept(result.out);
  if (isSound) return;
  std::fprintf(stderr, "%s\n%s%s", line.c_str(), result.out.c_str(), result.errors.c_str());
  std::abort();
}

}  // namespace jddr::test
