#pragma once

#include <optional>

#include "commands/parsing.h"
#include "ddr/groups.h"

namespace jddr {

/// The one table: dispatch, help, completion and the manual all read it.
const std::vector<CommandGroup>& commandTable();

Commands shellCommands();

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

}  // namespace jddr
