#pragma once

#include <optional>

#include "commands/parsing.h"

namespace jddr {

/// A command, and the words that followed its name.
struct CommandCall {
  const Command* command = nullptr;
  Words words;
};

/// By its name or an alias, in either letter case.
const Command* commandNamed(std::string_view name);

/// The command whose name `words` begin with.
std::optional<CommandCall> findCall(Words words);

}  // namespace jddr
