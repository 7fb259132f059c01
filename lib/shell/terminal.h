#pragma once

#include <csignal>
#include <string>

#include "base/work.h"

namespace jddr {

/// What the shell may do beyond writing plain text.
struct Terminal {
  bool interactive = false;
  bool colour = false;
  bool progress = false;
  std::string pager;  ///< A command for /bin/sh; empty for none.
};

/// From the standard streams and the environment. Only the interactive shell uses a pager.
Terminal detectTerminal(bool interactive);

struct ScreenSize {
  size_t rows = 24;
  size_t columns = 80;
};

ScreenSize screenSize();

/// Handles a signal in its own way for as long as it lives.
class ScopedSignal {
 public:
  ScopedSignal(int signal, void (*handler)(int), int flags = 0);
  ScopedSignal(const ScopedSignal&) = delete;
  ~ScopedSignal();

 private:
  int signal_;
  struct sigaction previous_ {};
};

/// While it lives, Ctrl-C sets a flag, so that a command can stop and remove its unfinished files.
class InterruptFlag {
 public:
  explicit InterruptFlag(bool secondKills);

  const std::atomic<bool>& raised() const;

 private:
  ScopedSignal handling_;
};

}  // namespace jddr
