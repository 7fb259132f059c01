#include "commands/lookup.h"

#include "base/text.h"

namespace jddr {

const Command* commandNamed(std::string_view name) {
  const auto matches = [&](std::string_view each) { return equalsIgnoringCase(each, name); };
  for (const CommandGroup& group : commandTable())
    for (const Command& command : group.commands)
      if (matches(command.name) || std::ranges::any_of(command.aliases, matches)) return &command;
  return nullptr;
}

std::optional<CommandCall> findCall(Words words) {
  if (words.empty()) return std::nullopt;
  if (words.size() >= 2)
    if (const Command* command = commandNamed(words[0] + " " + words[1]))
      return CommandCall{command, {words.begin() + 2, words.end()}};
  if (const Command* command = commandNamed(words[0]))
    return CommandCall{command, {words.begin() + 1, words.end()}};
  return std::nullopt;
}

}  // namespace jddr
