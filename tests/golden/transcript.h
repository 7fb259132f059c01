#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "golden/dumps/golden_dump.h"

// A transcript is a list of cases. A case is a line "$ COMMAND", or "$ COMMAND ;; COMMAND" for
// several lines of one shell, and then the answer as text. Sections such as "--- --json" follow,
// each with the answer when its options are added to the last command. docs/testing.md has more.
namespace jddr::test {

struct GoldenCase {
  std::string command;  ///< Without the "$ ".
  std::string answers;

  /// The lines of the shell, with addresses in place of their names.
  std::vector<std::string> lines(const GoldenDump& dump) const;
  /// Whether the text and the JSON are both whole answers, not errors or silence.
  bool isAnswered() const;
};

std::vector<GoldenCase> readTranscript(const std::filesystem::path& path);
void writeTranscript(const std::filesystem::path& path, const std::vector<GoldenCase>& cases);

/// What GoldenCase::answers should be.
std::string answersOf(const GoldenCase& golden, const GoldenDump& dump);

}  // namespace jddr::test
