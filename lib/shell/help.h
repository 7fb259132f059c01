#pragma once

#include "shell/command_table.h"

namespace jddr {

/// A term of the manual, and what it means.
struct Definition {
  std::string term;
  std::string_view meaning;
};

std::vector<Definition> programForms();
std::vector<Definition> exitStatuses();
/// Leaves out those with no help: a command's spelling sets them, or they are only tolerated.
std::vector<Definition> definitionsOf(const std::vector<Parameter>& parameters);

/// "objects --class NAME [--limit N]".
std::string usageOf(std::string_view name, const std::vector<Parameter>& parameters);
inline std::string usageOf(const Command& command) {
  return usageOf(command.name, command.parameters);
}

/// "objects, roots".
std::string joinedNames(const std::vector<Evidence>& evidence);

void describeProgram(Report& report);
void describeCommand(const Command& command, Report& report);

}  // namespace jddr
