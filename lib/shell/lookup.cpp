#include <fmt/format.h>

#include "base/text.h"
#include "commands/parsing.h"
#include "ddr/jdmpview/missing_commands.h"
#include "shell/command_table.h"
#include "shell/help.h"

namespace jddr {
namespace {

// "-sort:size" and DDR's "sort:size" are --sort size. A Java name never has a single colon.
std::string respellOption(const std::string& word) {
  const std::string lowered = toLower(word);
  for (const std::string_view prefix : {"-sort:", "sort:"})
    if (lowered.starts_with(prefix) && !lowered.starts_with("sort::"))
      return "--sort=" + lowered.substr(prefix.size());
  return lowered == "-verbose" ? "--verbose" : word;
}

// "x/12bd" is x/d --count 12 --unit b: a count, then a unit and a format in either order.
std::optional<CommandCall> findExamineCall(const std::string& spelling, Words words) {
  const size_t letters = std::min(spelling.find_first_not_of("0123456789", 2), spelling.size());
  if (letters > 2) words.push_back("--count=" + spelling.substr(2, letters - 2));
  std::string format;
  for (const char letter : spelling.substr(letters)) {
    if (std::string_view("bhwg").find(letter) == std::string_view::npos) {
      format += letter;
    } else {
      words.push_back(fmt::format("--unit={}", letter));
    }
  }
  const Command* command = commandNamed("x/" + (format.empty() ? "x" : format));
  if (command == nullptr) return std::nullopt;
  return CommandCall{command, std::move(words)};
}

}  // namespace

Arguments CommandCall::parse(std::vector<Parameter> leading) const {
  leading.insert(leading.end(), command->parameters.begin(), command->parameters.end());
  try {
    return parseArguments(leading, words);
  } catch (const UsageError& error) {
    // "info clas" reaches `info`.
    Words longer = commandSpellings();
    const std::string prefix = std::string(command->name) + " ";
    std::erase_if(longer, [&](const std::string& each) { return !each.starts_with(prefix); });
    const std::string advice = words.empty() ? "" : didYouMean(prefix + words[0], longer);
    if (!advice.empty())
      throw UsageError("there is no command '" + prefix + words[0] + "'" + advice);
    throw UsageError("{} (usage: {})", error.what(), usageOf(command->name, leading));
  }
}

const Command* commandNamed(std::string_view name) {
  const auto matches = [&](std::string_view each) { return equalsIgnoringCase(each, name); };
  for (const CommandGroup& group : commandTable())
    for (const Command& command : group.commands)
      if (matches(command.name) || std::ranges::any_of(command.aliases, matches)) return &command;
  return nullptr;
}

Words commandSpellings() {
  Words spellings = spellingsIn(commandTable());
  std::erase(spellings, kStructureCommand);
  return spellings;
}

std::optional<CommandCall> findCall(Words words) {
  if (words.empty()) return std::nullopt;
  const std::string name = words.front();
  words.erase(words.begin());
  std::ranges::transform(words, words.begin(), respellOption);
  std::erase(words, "--verbose");
  if (!words.empty())
    if (const Command* command = commandNamed(name + " " + words[0]))
      return CommandCall{command, {words.begin() + 1, words.end()}};
  for (const std::string& spelling : {name, "!" + name})
    if (const Command* command = commandNamed(spelling)) return CommandCall{command, words};
  if (toLower(name).starts_with("x/")) return findExamineCall(toLower(name), std::move(words));
  if (!name.starts_with('!') || name.size() == 1 || explainMissingCommand(name))
    return std::nullopt;
  words.push_back("--type=" + name.substr(1));
  return CommandCall{commandNamed(kStructureCommand), std::move(words)};
}

CommandCall requireCall(const Words& words) {
  if (auto call = findCall(words)) return std::move(*call);
  const std::string twoWords = words.size() > 1 ? words[0] + " " + words[1] : words.at(0);
  for (const std::string& name : {twoWords, words[0]})
    if (const auto explanation = explainMissingCommand(name)) throw UsageError(*explanation);
  std::string advice = didYouMean(twoWords, commandSpellings());
  if (advice.empty()) advice = didYouMean(words[0], commandSpellings());
  throw UsageError("there is no command '{}'{}", words[0],
                   advice.empty() ? "; 'help' lists the commands" : advice);
}

}  // namespace jddr
