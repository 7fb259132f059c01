#include <fmt/chrono.h>

#include <filesystem>

#include "base/text.h"
#include "commands/parsing.h"
#include "commands/workspace.h"
#include "report/views/views.h"
#include "shell/command_table.h"
#include "shell/help.h"

namespace jddr {
namespace {

constexpr uint64_t kHistoryLinesShown = 20;

void runHelp(WorkspaceInvocation& call) {
  const Words topic = call.arguments.all("COMMAND");
  if (topic.empty()) return describeProgram(call.report);
  describeCommand(*requireCall(topic).command, call.report);
}

void runQuit(WorkspaceInvocation& call) { call.workspace.shell.quit = true; }

void runOpen(WorkspaceInvocation& call) {
  call.workspace.open(call.arguments.text("FILE").value_or(""), call.work);
  call.show(answers::info(call.opened()));
}

void runClose(WorkspaceInvocation& call) { call.workspace.close(); }

void runScriptFile(WorkspaceInvocation& call) {
  call.workspace.shell.nextLines = readScript(call.arguments.text("FILE").value_or(""));
}

void runHistory(WorkspaceInvocation& call) {
  ShellState& shell = call.workspace.shell;
  const std::optional<uint64_t> number = call.arguments.count("N");
  if (call.arguments.has("--run")) {
    const uint64_t index = number.value_or(shell.history.size() - 1);
    if (index >= shell.history.size()) throw UsageError("the history has no such line");
    shell.nextLines = {shell.history[index]};
    return;
  }
  const size_t shown =
      std::min<uint64_t>(number.value_or(kHistoryLinesShown), shell.history.size());
  const auto row = [&shell, first = shell.history.size() - shown](size_t index) -> Table::Row {
    return {first + index, shell.history[first + index]};
  };
  call.report.table("history", {{"number", "line"}, shown, row});
}

void runPwd(WorkspaceInvocation& call) {
  const std::string folder = std::filesystem::current_path();
  call.report.line(folder);
  call.report.set("directory", folder);
}

void runCd(WorkspaceInvocation& call) {
  const std::string folder = call.arguments.text("DIR").value_or("");
  std::error_code error;
  std::filesystem::current_path(folder, error);
  if (error) throw UsageError("cannot change to {}: {}", folder, error.message());
}

void runShowLogging(WorkspaceInvocation& call) {
  const Transcript& transcript = call.workspace.shell.transcript;
  call.report.facts("logging", {{"logging", transcript.file != nullptr},
                                {"file", Value::textOrNull(transcript.path)},
                                {"overwrite", transcript.overwrite}});
}

void runSetLogging(WorkspaceInvocation& call) {
  Transcript& transcript = call.workspace.shell.transcript;
  const std::string setting = toLower(call.arguments.text("SETTING").value_or(""));
  const std::string value = call.arguments.text("VALUE").value_or("");
  if (setting == "on" && value.empty()) {
    if (transcript.path.empty())
      transcript.path = fmt::format("jddr.{:%Y%m%d.%H%M%S}.txt", fmt::localtime(time(nullptr)));
    if (!transcript.file)
      transcript.file = call.workspace.openOutput(transcript.path, !transcript.overwrite);
  } else if (setting == "off" && value.empty()) {
    transcript.file.reset();
  } else if (setting == "file" && !value.empty()) {
    transcript.path = value;
  } else if (setting == "overwrite" && (toLower(value) == "on" || toLower(value) == "off")) {
    transcript.overwrite = toLower(value) == "on";
  } else {
    throw UsageError("'set logging' takes on, off, file FILE, overwrite on or overwrite off");
  }
  runShowLogging(call);
}

}  // namespace

Commands shellCommands() {
  using enum Parameter::Count;
  return {
      newCommand("help", "List the commands, or explain one",
                 {{"COMMAND", "", "The command to explain", any}}, "help histo", runHelp, {},
                 {"?", "!j9help"}),
      newCommand("open", "Open another dump in place of this one",
                 {{"FILE", "", "A dump, or an archive that holds one", required}},
                 "open core.20260301.dmp", runOpen),
      newCommand("close", "Close the dump", {}, "close", runClose),
      newCommand("run", "Run the commands in a file",
                 {{"FILE", "", "One command to a line", required}}, "run first-look.txt",
                 runScriptFile, {}, {"cmdfile"}),
      newCommand("history", "List the lines that have been run, or run one again",
                 {{"N", "", "How many lines to list; with -r, the line's number"},
                  {"-r,--run", "", "Run line N again, or else the last line"}},
                 "history 5", runHistory, {}, {"his"}),
      newCommand("set logging", "Copy the commands and their answers to a file",
                 {{"SETTING", "", "on, off, file or overwrite", required},
                  {"VALUE", "", "The file's name; on or off for overwrite"}},
                 "set logging file notes.txt", runSetLogging),
      newCommand("show logging", "Show the settings of 'set logging'", {}, "show logging",
                 runShowLogging),
      newCommand("cd", "Change the folder that file names are relative to",
                 {{"DIR", "", "The folder", required}}, "cd /tmp", runCd),
      newCommand("pwd", "Show the folder that file names are relative to", {}, "pwd", runPwd),
      newCommand("quit", "Leave the shell, or end a script", {}, "quit", runQuit, {},
                 {"exit", "q", "!quit", "!exit"}),
  };
}

}  // namespace jddr
