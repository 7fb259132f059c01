#include "shell/terminal.h"

#include <llvm/Support/Program.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace jddr {
namespace {

// A signal handler can reach nothing but a global.
std::atomic<bool> interruptRaised = false;

std::string choosePager() {
  for (const char* variable : {"JDDR_PAGER", "PAGER"})
    if (const char* chosen = getenv(variable)) return chosen;
  return llvm::sys::findProgramByName("less") ? "less" : "";
}

}  // namespace

Terminal detectTerminal(bool interactive) {
  const auto variable = [](const char* name) {
    const char* value = getenv(name);
    return std::string_view(value == nullptr ? "" : value);
  };
  if (variable("TERM") == "dumb") return {.interactive = interactive};
  const bool showsAnswers = isatty(STDOUT_FILENO) != 0;
  return {.interactive = interactive,
          .colour = showsAnswers && variable("NO_COLOR").empty(),
          .progress = isatty(STDERR_FILENO) != 0,
          .pager = interactive && showsAnswers ? choosePager() : ""};
}

ScreenSize screenSize() {
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_row == 0 || size.ws_col == 0)
    return {};
  return {size.ws_row, size.ws_col};
}

ScopedSignal::ScopedSignal(int signal, void (*handler)(int), int flags) : signal_(signal) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = flags;
  sigaction(signal, &action, &previous_);
}

ScopedSignal::~ScopedSignal() { sigaction(signal_, &previous_, nullptr); }

InterruptFlag::InterruptFlag(bool secondKills)
    : handling_(
          SIGINT, [](int) { interruptRaised = true; },
          static_cast<int>(SA_RESTART | (secondKills ? SA_RESETHAND : 0U))) {
  interruptRaised = false;
}

const std::atomic<bool>& InterruptFlag::raised() const { return interruptRaised; }

}  // namespace jddr
