#pragma once

#include <cstdio>
#include <iosfwd>
#include <optional>
#include <string>

#include "shell/terminal.h"

namespace jddr {

/// Holds text back until it would overflow the screen, and then starts the user's pager.
class Pager {
 public:
  Pager(std::string command, std::ostream& screen);
  Pager(const Pager&) = delete;
  /// Writes text that fitted to the screen, or waits for the user to leave the pager.
  ~Pager();

  /// False once the user has left the pager.
  bool write(std::string_view text);

 private:
  std::string command_;
  std::ostream& screen_;
  std::string held_;
  FILE* pipe_ = nullptr;
  std::optional<ScopedSignal> brokenPipeIgnored_;
};

}  // namespace jddr
