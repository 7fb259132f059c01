#pragma once

#include <array>

#include "commands/command.h"

namespace jddr {

/// A term of the manual, and what it means.
struct Definition {
  std::string_view term;
  std::string_view meaning;
};

constexpr std::array<Definition, 4> kProgramForms = {{
    {"jddr COMMAND DUMP [ARGS]", "Give one answer"},
    {"jddr DUMP", "Start the shell, or run the commands on standard input"},
    {"jddr DUMP -c COMMAND [-c COMMAND]...", "Run several commands in one process"},
    {"jddr -core DUMP [-cmdFile FILE] [-outfile FILE]", "The same, as jdmpview is started"},
}};

constexpr std::array<Definition, 5> kExitStatuses = {{
    {"0", "The answer is complete"},
    {"1", "A finding fails the run"},
    {"2", "Wrong usage"},
    {"3", "The dump cannot answer this; the message names the cause"},
    {"4", "The answer is partial; the diagnostics say what is missing"},
}};

/// "-o, --output FILE", "ADDRESS".
std::string spellingOf(const Parameter& parameter);
/// "objects --class NAME [--limit N]".
std::string usageOf(std::string_view name, const std::vector<Parameter>& parameters);
inline std::string usageOf(const Command& command) {
  return usageOf(command.name, command.parameters);
}

void describeProgram(Report& report);
void describeCommand(const Command& command, Report& report);

}  // namespace jddr
