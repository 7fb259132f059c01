#pragma once

#include <cstdio>
#include <functional>
#include <optional>
#include <ostream>
#include <string>

#include "shell/filters.h"
#include "shell/terminal.h"

namespace jddr {

/// Takes the next part of an answer. Returns false if it wants no more.
using Sink = std::function<bool(std::string_view text)>;

/// Passes whole lines through `filters` on their way to `next`.
Sink filtered(std::vector<Filter> filters, Sink next);

/// A stream that hands its text to a sink in large pieces, and fails once that wants no more.
class SinkStream : private std::streambuf, public std::ostream {
 public:
  explicit SinkStream(Sink sink);

 private:
  int overflow(int next) override;
  int sync() override;

  Sink sink_;
  std::string buffer_;
};

/// Holds text back until it would overflow the screen, and then starts the user's pager.
class Pager {
 public:
  Pager(std::string command, std::ostream& screen)
      : command_(std::move(command)), screen_(screen) {}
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
