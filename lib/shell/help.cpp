#include "shell/help.h"

#include <fmt/format.h>

#include "commands/common_options.h"

namespace jddr {
namespace {

constexpr size_t kLeastTermWidth = 22;

/// "-o, --output FILE", "ADDRESS".
std::string spellingOf(const Parameter& parameter) {
  std::string spelling = fmt::to_string(fmt::join(splitAt(',', parameter.name), ", "));
  if (isOption(parameter) && !parameter.valueName.empty())
    spelling += fmt::format(" {}", parameter.valueName);
  return spelling;
}

void listDefinitions(Report& report, const std::vector<Definition>& definitions,
                     size_t width = kLeastTermWidth) {
  for (const Definition& each : definitions) width = std::max(width, each.term.size());
  for (const Definition& each : definitions)
    report.print("  {:{}}  {}", each.term, width, each.meaning);
}

void beginHelpSection(Report& report, std::string_view title) {
  report.line();
  report.line(std::string(title), Style::heading);
}

Value recordOfCommand(const Command& command) {
  const auto recordOfParameter = [](const Definition& parameter) {
    return Value::Record{{"name", parameter.term}, {"help", parameter.meaning}};
  };
  return Value::Record{
      {"name", command.name},
      {"aliases", Value::listOf(command.aliases)},
      {"summary", command.summary},
      {"usage", usageOf(command)},
      {"parameters", Value::listOf(definitionsOf(command.parameters), recordOfParameter)},
      {"example", command.example},
      {"needs", Value::listOf(command.needs, [](Evidence each) { return nameOf(each); })}};
}

}  // namespace

std::vector<Definition> programForms() {
  return {
      {"jddr COMMAND DUMP [ARGS]", "Give one answer"},
      {"jddr DUMP", "Start the shell, or run the commands on standard input"},
      {"jddr DUMP -c COMMAND [-c COMMAND]...", "Run several commands in one process"},
      {"jddr -core DUMP [-cmdFile FILE] [-outfile FILE]", "The same, as jdmpview is started"},
  };
}

std::vector<Definition> exitStatuses() {
  return {
      {"0", "The answer is complete"},
      {"1", "A finding fails the run"},
      {"2", "Wrong usage"},
      {"3", "The dump cannot answer this; the message names the cause"},
      {"4", "The answer is partial; the diagnostics say what is missing"},
  };
}

std::vector<Definition> definitionsOf(const std::vector<Parameter>& parameters) {
  std::vector<Definition> definitions;
  for (const Parameter& parameter : parameters)
    if (!parameter.help.empty()) definitions.push_back({spellingOf(parameter), parameter.help});
  return definitions;
}

std::string usageOf(std::string_view name, const std::vector<Parameter>& parameters) {
  std::string usage(name);
  for (Parameter parameter : parameters) {
    if (parameter.help.empty()) continue;
    parameter.name = parameter.name.substr(0, parameter.name.find(','));
    const std::string spelling = spellingOf(parameter);
    usage += parameter.count == Parameter::Count::required ? " " + spelling : " [" + spelling + "]";
    if (parameter.count == Parameter::Count::any) usage += "...";
  }
  return usage;
}

std::string joinedNames(const std::vector<Evidence>& evidence) {
  std::string names;
  for (const Evidence each : evidence)
    names += fmt::format("{}{}", names.empty() ? "" : ", ", nameOf(each));
  return names;
}

void describeProgram(Report& report) {
  report.line("jddr answers questions about the core dump of an OpenJ9 or HotSpot JVM.");
  beginHelpSection(report, "Usage");
  listDefinitions(report, programForms());
  Value::List commands;
  for (const CommandGroup& group : commandTable()) {
    beginHelpSection(report, group.title);
    std::vector<Definition> summaries;
    for (const Command& command : group.commands) {
      summaries.push_back({std::string(command.name), command.summary});
      commands.push_back(recordOfCommand(command));
    }
    listDefinitions(report, summaries);
  }
  beginHelpSection(report, "Options");
  listDefinitions(report, definitionsOf(answerOptions()));
  listDefinitions(report, definitionsOf(programOptions()));
  beginHelpSection(report, "Exit status");
  listDefinitions(report, exitStatuses(), 1);
  report.line();
  report.line("'help COMMAND' gives a command's arguments and an example.");
  report.set("commands", std::move(commands));
}

void describeCommand(const Command& command, Report& report) {
  report.line(usageOf(command), Style::heading);
  report.print("  {}.", command.summary);
  const std::vector<Definition> parameters = definitionsOf(command.parameters);
  if (!parameters.empty()) report.line();
  listDefinitions(report, parameters, 1);
  report.line();
  if (!command.aliases.empty()) report.print("Also spelt: {}", fmt::join(command.aliases, ", "));
  std::vector<std::string_view> unable;
  for (const Source* source : knownSources())
    if (source->firstLacking(command.needs) != nullptr) unable.push_back(source->name);
  if (!unable.empty())
    report.print("Needs {}, so these cannot answer it: {}", joinedNames(command.needs),
                 fmt::join(unable, ", "));
  report.print("Example: {}", command.example);
  report.set("commands", Value::List{recordOfCommand(command)});
}

}  // namespace jddr
