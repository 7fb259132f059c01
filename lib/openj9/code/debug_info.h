#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "openj9/code/rom_method.h"

namespace jddr::openj9::code {

struct LineEntry {
  uint32_t bci = 0;
  int line = 0;

  bool operator==(const LineEntry&) const = default;
};

struct LocalVariable {
  uint32_t slot = 0;
  uint32_t start = 0;  ///< The first bci at which it has a value.
  uint32_t length = 0;
  std::string_view name;
  std::string_view descriptor;
};

/// The method's LineNumberTable, sorted by bci. Empty if it has none.
std::vector<LineEntry> readLineTable(const RomMethod& method);
std::optional<int> lineAt(const std::vector<LineEntry>& table, int bci);

/// The method's LocalVariableTable. Empty if it has none.
std::vector<LocalVariable> readLocalVariables(const RomMethod& method);

}  // namespace jddr::openj9::code
