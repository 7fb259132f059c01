#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace jddr {

/// A command of jdmpview or DDR that jddr lacks.
struct MissingCommand {
  std::string_view name;
  std::string_view nearest;
};

std::span<const MissingCommand> missingCommands();

/// Says that we lack the command and names the nearest. Nothing if neither tool has it.
std::optional<std::string> explainMissingCommand(std::string_view name);

}  // namespace jddr
