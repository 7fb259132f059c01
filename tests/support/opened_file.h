#pragma once

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "support/catch.h"
#include "support/dump_files.h"
#include "support/run_command.h"

namespace jddr::test {

/// A dump's bytes as a file, which each command opens anew, as the program does.
struct OpenedFile {
  explicit OpenedFile(std::string_view bytes) : path(folder.write("dump", bytes)) {
    options.indexFolder = folder.path() + "/indexes";
  }

  /// What opening it had to say comes first in `errors`.
  CommandResult run(const std::string& line) const {
    Work work;
    Session session(path, options, work);
    CommandResult result = runCommand(session, line);
    for (const Diagnostic& each : work.diagnostics) result.errors.insert(0, each.message + "\n");
    return result;
  }

  nlohmann::json json(const std::string& line, int status = 0) const {
    const CommandResult result = run(line + " --json");
    INFO(line << ": " << result.errors);
    REQUIRE(result.status == status);
    return nlohmann::json::parse(result.out);
  }

  using Counts = std::pair<uint64_t, uint64_t>;

  /// Instances and bytes.
  Counts countOf(const std::string& className, const std::string& line = "histo",
                 int status = 0) const {
    const nlohmann::json answer = json(line, status);
    for (const auto& row : answer.at("classes"))
      if (row.at("name") == className) return {row.at("instances"), row.at("bytes")};
    return {};
  }

  TestFolder folder;
  std::string path;
  OpenOptions options;
};

}  // namespace jddr::test
