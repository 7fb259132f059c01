#include <fmt/format.h>

#include "commands/common_options.h"
#include "forms.h"
#include "shell/help.h"

namespace jddr::manual {
namespace {

std::string prose(std::string_view text) { return escaped(text, "\\*_<>[]|`"); }

std::string markdownRow(std::string_view term, std::string_view meaning) {
  return fmt::format("| `{}` | {} |\n", escaped(term, "|"), prose(meaning));
}

std::string markdownTable(std::string_view heading, const std::vector<Definition>& definitions) {
  if (definitions.empty()) return {};
  std::string table = fmt::format("\n| {} | Meaning |\n|---|---|\n", heading);
  for (const Definition& each : definitions) table += markdownRow(each.term, each.meaning);
  return table;
}

std::string markdownSection(const Command& command) {
  std::string text = fmt::format("\n### `{}`\n\n{}.", command.name, prose(command.summary));
  if (!command.aliases.empty())
    text += fmt::format(" Also spelt `{}`.", fmt::join(command.aliases, "`, `"));
  if (!command.needs.empty()) text += " Needs " + joinedNames(command.needs) + ".";
  text += "\n\n    " + usageOf(command) + "\n";
  text += markdownTable("Argument", definitionsOf(command.parameters));
  if (command.example != command.name) text += fmt::format("\nExample: `{}`\n", command.example);
  return text;
}

}  // namespace

std::string markdownReference() {
  std::string text =
      "# Commands\n\n"
      "This page is written from the program's command table, as `help` is. To bring it up to "
      "date, run\n`cmake --build build --target update_reference`. [The shell](shell.md) explains "
      "addresses, filters and scripts.\n";
  text += markdownTable("Form", programForms());
  text +=
      "\nEach command is shown as it is typed in the shell. For one answer, put the dump after "
      "the command's name.\n";
  text += markdownTable("Option of any command", definitionsOf(answerOptions()));
  text += markdownTable("Option of the program", definitionsOf(programOptions()));
  text += markdownTable("Exit status", exitStatuses());
  text += "\nA command exits 3 on a kind of dump that lacks what it needs.\n\n";
  text += "| Kind of dump | Gives |\n|---|---|\n";
  for (const Source* source : knownSources())
    text += fmt::format("| {} | {} |\n", source->name, joinedNames(source->gives));
  for (const CommandGroup& group : commandTable()) {
    text += fmt::format("\n## {}\n", group.title);
    for (const Command& command : group.commands) text += markdownSection(command);
  }
  return text;
}

}  // namespace jddr::manual
