#include "shell/command_line.h"

#include <fmt/format.h>

#include <filesystem>

#include "base/text.h"
#include "commands/common_options.h"
#include "commands/parsing.h"

namespace jddr {
namespace {

// jdmpview spells them with one dash, in either letter case. Archives are read in place and
// scripts' encodings are told by their marks, so the last three change nothing.
const std::vector<Parameter> kJdmpviewFlags = {
    {"--core", "DUMP"},    {"--zip", "DUMP"}, {"--cmdfile", "FILE"},
    {"--outfile", "FILE"}, {"--append"},      {"--overwrite"},
    {"--charset", "NAME"}, {"--notemp"},      {"--legacyzip"}};

void respellJdmpviewFlags(Words& words) {
  for (std::string& word : words) {
    const std::string doubled = "-" + toLower(word);
    const auto isThis = [&](const Parameter& flag) { return flag.name == doubled; };
    if (doubled == "--verbose" || doubled == "--version" || doubled == "--help" ||
        std::ranges::any_of(kJdmpviewFlags, isThis))
      word = doubled;
  }
  // Options for the JVM that jdmpview runs on, such as -J-Xmx8g.
  std::erase_if(words, [](const std::string& word) { return word.starts_with("-J-"); });
}

Transcript transcriptOf(const Arguments& flags) {
  Transcript transcript{flags.text("--outfile").value_or(""), flags.has("--overwrite")};
  if (transcript.overwrite && flags.has("--append"))
    throw UsageError("give -append or -overwrite, not both");
  if (!transcript.overwrite && !flags.has("--append") &&
      std::filesystem::is_regular_file(transcript.path))
    throw UsageError(transcript.path + " exists; give -append or -overwrite");
  return transcript;
}

// One argument is a whole line. Of several, one that the user's shell kept together stays so.
std::string lineOfWords(Words words) {
  if (words.size() > 1)
    for (std::string& word : words)
      if (word.find(' ') != std::string::npos && word.find('"') == std::string::npos)
        word = fmt::format("\"{}\"", word);
  return fmt::to_string(fmt::join(words, " "));
}

Request askingForHelp(Words topic, Request request) {
  if (!topic.empty() && !findCall(topic) && std::filesystem::exists(topic[0]))
    topic.erase(topic.begin());  // `help` has no use for a dump, but may be given one.
  request.command = commandNamed("help");
  request.arguments = Arguments({{"COMMAND", std::move(topic)}});
  return request;
}

// The first word is the dump, unless it is a command or the user must have meant one.
bool beginsWithDump(const Words& words) {
  if (words[0].starts_with('-')) parseArguments({}, words);
  std::error_code unreadable;
  const bool isFile = std::filesystem::is_regular_file(words[0], unreadable);
  if (words.size() == 1) return isFile || !findCall(words);
  return !findCall(words) && (isFile || findCall({words.begin() + 1, words.end()}));
}

}  // namespace

Request parseCommandLine(Words words, Settings& settings) {
  respellJdmpviewFlags(words);
  settings = settings.changedBy(words);
  const Arguments flags = extractOptions(kJdmpviewFlags, words);
  const Arguments options = extractOptions(programOptions(), words);
  Request request{
      .dumpPath = flags.text("--zip").value_or(flags.text("--core").value_or("")),
      .openOptions = {options.text("--sysroot").value_or(""), options.text("--ddr").value_or(""),
                      options.text("--debug-dir").value_or(""), options.text("--with").value_or(""),
                      options.text("--layout").value_or(""), options.text("--index").value_or("")},
      .version = options.has("--version"),
      .echo = flags.has("--core") || flags.has("--zip") || flags.has("--cmdfile"),
      .transcript = transcriptOf(flags)};
  if (request.version) return request;
  if (settings.help) return askingForHelp(words, request);
  if (request.dumpPath.empty() && !words.empty()) {
    if (!beginsWithDump(words)) {
      if (options.has("-c") || flags.has("--cmdfile"))
        throw UsageError("give the dump first to run several commands: jddr DUMP -c COMMAND");
      const CommandCall call = requireCall(words);
      if (call.command->name == "help") return askingForHelp(call.words, request);
      request.command = call.command;
      const bool needsDump =
          call.command->name != "index" || std::ranges::count(words, "--list") == 0;
      request.arguments =
          call.parse({{"DUMP", "", "The dump",
                       needsDump ? Parameter::Count::required : Parameter::Count::optional}});
      request.dumpPath = request.arguments.text("DUMP").value_or("");
      return request;
    }
    request.dumpPath = words[0];
    words.erase(words.begin());
  }
  if (request.dumpPath.empty() && !flags.has("--cmdfile"))
    throw UsageError("usage: jddr COMMAND DUMP, or jddr DUMP for a shell; see 'jddr --help'");

  std::vector<std::string> lines = options.all("-c");
  if (!words.empty()) lines.insert(lines.begin(), lineOfWords(words));
  if (const auto path = flags.text("--cmdfile")) {
    const std::vector<std::string> script = readScript(*path);
    lines.insert(lines.end(), script.begin(), script.end());
  }
  if (!lines.empty() || flags.has("--cmdfile")) request.lines = std::move(lines);
  return request;
}

}  // namespace jddr
