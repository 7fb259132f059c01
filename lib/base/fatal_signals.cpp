#include "base/fatal_signals.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <string_view>

namespace jddr {
namespace {

std::atomic<const char*> partFile = nullptr;

void endBySignal(int signal) {
  if (const char* path = partFile) unlink(path);
  if (signal == SIGBUS) {
    constexpr int kUnanswerable = 3;
    constexpr std::string_view kMessage =
        "jddr: the dump shrank while it was read, or a disk failed or is full; try again once the "
        "file is whole\n";
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, kMessage.data(), kMessage.size());
    _exit(kUnanswerable);
  }
  std::signal(signal, SIG_DFL);
  raise(signal);
}

}  // namespace

void handleFatalSignals() {
  std::signal(SIGXFSZ, SIG_IGN);
  for (const int each : {SIGTERM, SIGHUP, SIGQUIT, SIGXCPU, SIGBUS})
    if (std::signal(each, endBySignal) == SIG_IGN) std::signal(each, SIG_IGN);  // As under nohup.
}

void setPartFile(const char* path) { partFile = path; }

}  // namespace jddr
