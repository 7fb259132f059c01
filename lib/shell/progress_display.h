#pragma once

#include <chrono>
#include <iosfwd>
#include <memory>
#include <mutex>

#include "base/work.h"

namespace spdlog {
class logger;
}

namespace jddr {

/// "Walking the heap [#######        ] 35%", to fit in `columns`.
std::string formatProgress(std::string_view step, uint64_t done, uint64_t total, size_t columns);

/// Shows how one command is coming on: a bar once it has taken a second, or --verbose's log.
class ProgressDisplay {
 public:
  ProgressDisplay(std::ostream& errors, bool showBar, bool verbose);
  /// Erases the bar.
  ~ProgressDisplay();

  /// Adds a line to the log, if there is one.
  void note(std::string_view text);
  /// Empty if nothing is to be shown.
  Progress::Listener listener();

 private:
  using Clock = std::chrono::steady_clock;

  void update(std::string_view step, uint64_t done, uint64_t total);
  int64_t elapsedMilliseconds() const;

  std::ostream& errors_;
  bool showBar_;
  std::unique_ptr<spdlog::logger> log_;
  Clock::time_point start_ = Clock::now();

  std::mutex mutex_;
  std::string loggedStep_;
  int64_t drawnAtMilliseconds_ = 0;
};

}  // namespace jddr
