#include <fmt/format.h>

#include "commands/common_options.h"
#include "forms.h"
#include "shell/help.h"

namespace jddr::manual {
namespace {

// \& keeps a line that begins with a dot or an apostrophe from being a request.
std::string roff(std::string_view text) { return "\\&" + escaped(text, "\\-"); }

std::string roffList(const std::vector<Definition>& definitions) {
  std::string list;
  for (const Definition& each : definitions)
    list += fmt::format(".TP\n\\fB{}\\fR\n{}.\n", roff(each.term), roff(each.meaning));
  return list;
}

std::string roffEntry(const Command& command) {
  std::string entry = roffList({{usageOf(command), command.summary}});
  if (!command.aliases.empty())
    entry += roff(fmt::format("Also spelt {}.\n", fmt::join(command.aliases, ", ")));
  if (command.example != command.name)
    entry += fmt::format(".br\nExample: {}\n", roff(command.example));
  const std::string arguments = roffList(definitionsOf(command.parameters));
  return arguments.empty() ? entry : entry + ".RS\n" + arguments + ".RE\n";
}

}  // namespace

std::string manPage() {
  std::string page = ".TH JDDR 1 \"\" \"jddr " JDDR_VERSION R"(" "User Commands"
.nh
.ad l
.SH NAME
jddr \- answer questions about the core dump of an OpenJ9 or HotSpot JVM
.SH SYNOPSIS
)";
  page += roffList(programForms());
  page += R"(.SH DESCRIPTION
.B jddr
reads a dump without a JDK or a copy of the machine that wrote it.
Answers go to standard output, and diagnostics to standard error.
Each command below is shown as it is typed in the shell.
For one answer, put the dump after the command's name.
.SH OPTIONS
)";
  page += roffList(definitionsOf(answerOptions())) + roffList(definitionsOf(programOptions()));
  page += ".SH COMMANDS\n";
  for (const CommandGroup& group : commandTable()) {
    page += fmt::format(".SS {}\n", group.title);
    for (const Command& command : group.commands) page += roffEntry(command);
  }
  page += ".SH EXIT STATUS\n" + roffList(exitStatuses());
  return page + ".SH ENVIRONMENT\n" +
         roffList(
             {{"JDDR_HISTORY", "The shell's history file; the default is ~/.jddr_history"},
              {"JDDR_PAGER, PAGER", "The shell's pager; the default is less, and empty is none"},
              {"NO_COLOR", "Turns colour off"}});
}

}  // namespace jddr::manual
