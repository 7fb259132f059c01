#include "commands/help.h"

#include <fmt/format.h>

#include "commands/common_options.h"
#include "commands/parsing.h"

namespace jddr {
namespace {

constexpr size_t kTermWidth = 22;

void defineTerm(Report& report, std::string_view term, std::string_view meaning,
                size_t width = kTermWidth) {
  report.line(fmt::format("  {:{}}  {}", term, width, meaning));
}

void beginHelpSection(Report& report, std::string_view title) {
  report.line();
  report.line(std::string(title), Style::heading);
}

void defineParameters(Report& report, const std::vector<Parameter>& parameters) {
  for (const Parameter& parameter : parameters)
    defineTerm(report, spellingOf(parameter), parameter.help);
}

Value recordOfCommand(const Command& command) {
  const auto recordOfParameter = [](const Parameter& parameter) {
    return Value::Record{{"name", spellingOf(parameter)}, {"help", parameter.help}};
  };
  return Value::Record{{"name", command.name},
                       {"aliases", Value::listOf(command.aliases, std::identity())},
                       {"summary", command.summary},
                       {"usage", usageOf(command)},
                       {"parameters", Value::listOf(command.parameters, recordOfParameter)},
                       {"example", command.example}};
}

}  // namespace

std::string spellingOf(const Parameter& parameter) {
  return fmt::format("{}{}{}", fmt::join(splitAt(',', parameter.name), ", "),
                     isOption(parameter) && !parameter.valueName.empty() ? " " : "",
                     isOption(parameter) ? parameter.valueName : "");
}

std::string usageOf(std::string_view name, const std::vector<Parameter>& parameters) {
  std::string usage(name);
  for (Parameter parameter : parameters) {
    if (parameter.help.empty()) continue;  // Set by the command's spelling, never typed.
    parameter.name = parameter.name.substr(0, parameter.name.find(','));
    const std::string spelling = spellingOf(parameter);
    switch (parameter.count) {
      case Parameter::Count::required: usage += " " + spelling; break;
      case Parameter::Count::optional: usage += " [" + spelling + "]"; break;
      case Parameter::Count::any: usage += " [" + spelling + "]..."; break;
    }
  }
  return usage;
}

void describeProgram(Report& report) {
  report.line("jddr answers questions about the core dump of an OpenJ9 or HotSpot JVM.");
  beginHelpSection(report, "Usage");
  for (const Definition& form : kProgramForms)
    defineTerm(report, form.term, form.meaning, kProgramForms.back().term.size());
  Value::List commands;
  for (const CommandGroup& group : commandTable()) {
    beginHelpSection(report, group.title);
    for (const Command& command : group.commands) {
      defineTerm(report, command.name, command.summary);
      commands.push_back(recordOfCommand(command));
    }
  }
  beginHelpSection(report, "Options");
  defineParameters(report, answerOptions());
  defineParameters(report, programOptions());
  beginHelpSection(report, "Exit status");
  for (const Definition& status : kExitStatuses) defineTerm(report, status.term, status.meaning, 1);
  report.line();
  report.line("'help COMMAND' gives a command's arguments and an example.");
  report.set("commands", std::move(commands));
}

void describeCommand(const Command& command, Report& report) {
  report.line(usageOf(command), Style::heading);
  report.line(fmt::format("  {}.", command.summary));
  std::vector<Parameter> typed = command.parameters;
  std::erase_if(typed, [](const Parameter& parameter) { return parameter.help.empty(); });
  if (!typed.empty()) report.line();
  defineParameters(report, typed);
  report.line();
  if (!command.aliases.empty())
    report.line(fmt::format("Also spelt: {}", fmt::join(command.aliases, ", ")));
  report.line(fmt::format("Example: {}", command.example));
  report.set("commands", Value::List{recordOfCommand(command)});
}

}  // namespace jddr
