#include <fmt/format.h>

#include "commands/common_options.h"
#include "commands/parsing.h"
#include "forms.h"
#include "shell/command_table.h"

namespace jddr::manual {
namespace {

/// Those that need no quotes in a shell: not DDR's, nor those of two words.
std::vector<const Command*> plainCommands() {
  std::vector<const Command*> plain;
  for (const CommandGroup& group : commandTable())
    for (const Command& command : group.commands)
      if (std::ranges::all_of(command.name, [](char each) { return each >= 'a' && each <= 'z'; }))
        plain.push_back(&command);
  return plain;
}

std::vector<Parameter> optionsAmong(std::vector<Parameter> parameters) {
  std::erase_if(parameters,
                [](const Parameter& each) { return !isOption(each) || each.help.empty(); });
  return parameters;
}

std::string bashWords(const std::vector<Parameter>& options) {
  std::string words;
  for (const Parameter& option : options) words += fmt::format(" {}", keyOf(option));
  return words;
}

std::string zshItem(std::string_view name, std::string_view description) {
  return fmt::format("\n      \"{}:{}\"", name, escaped(description, "\\\"$`"));
}

std::string zshItems(const std::vector<Parameter>& options) {
  std::string items;
  for (const Parameter& option : options) items += zshItem(keyOf(option), option.help);
  return items;
}

}  // namespace

std::string bashCompletion() {
  std::string names;
  std::string cases;
  for (const Command* command : plainCommands()) {
    names += fmt::format(" {}", command->name);
    if (const auto options = optionsAmong(command->parameters); !options.empty())
      cases += fmt::format("      {}) words+='{}' ;;\n", command->name, bashWords(options));
  }
  return fmt::format(R"bash(# shellcheck shell=bash
_jddr() {{
  local typed=${{COMP_WORDS[COMP_CWORD]}} words=
  if [[ $typed == -* ]]; then
    words='{}'
    case ${{COMP_WORDS[1]}} in
{}    esac
  elif [[ $COMP_CWORD == 1 || ${{COMP_WORDS[1]}} == help ]]; then
    words='{}'
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed")
}}
complete -o default -F _jddr jddr
)bash",
                     bashWords(answerOptions()) + bashWords(programOptions()), cases, names);
}

std::string zshCompletion() {
  std::string names;
  std::string cases;
  for (const Command* command : plainCommands()) {
    names += zshItem(command->name, command->summary);
    if (const auto options = optionsAmong(command->parameters); !options.empty())
      cases += fmt::format("    {}) items+=({}) ;;\n", command->name, zshItems(options));
  }
  return fmt::format(R"zsh(#compdef jddr
local -a items
if [[ $PREFIX == -* ]]; then
  items=({})
  case $words[2] in
{}  esac
  _describe option items
  return
fi
if [[ $CURRENT == 2 || $words[2] == help ]]; then
  items=({})
  _describe command items
fi
_files
)zsh",
                     zshItems(answerOptions()) + zshItems(programOptions()), cases, names);
}

}  // namespace jddr::manual
