#pragma once

#include <optional>

#include "commands/parsing.h"

namespace jddr {

/// The table's one entry for `!j9class`, `!j9vmthread` and every other structure of a dump.
constexpr std::string_view kStructureCommand = "!<structure>";

/// A command, and the words that followed its name.
struct CommandCall {
  const Command* command = nullptr;
  Words words;

  /// `leading` parameters come before the command's own. Throws UsageError, with the usage.
  Arguments parse(std::vector<Parameter> leading = {}) const;
};

/// By its name or an alias, in either letter case.
const Command* commandNamed(std::string_view name);
/// Every name and alias.
Words commandSpellings();

/// The command that `words` spell, with jdmpview's forms turned into options.
std::optional<CommandCall> findCall(Words words);
/// Like findCall(), but throws a UsageError that suggests what was meant.
CommandCall requireCall(const Words& words);

/// Runs another command as a part of this one's answer, as jdmpview's spellings do.
void forwardTo(const Invocation& invocation, const Words& words);

}  // namespace jddr
