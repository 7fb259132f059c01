#include "shell/progress_display.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/ostream_sink.h>
#include <sys/resource.h>

#include <ostream>

#include "base/text.h"
#include "shell/terminal.h"

namespace jddr {
namespace {

constexpr int64_t kQuietMilliseconds = 1000;
constexpr int64_t kRedrawMilliseconds = 100;
constexpr size_t kBarCells = 30;
constexpr std::string_view kEraseLine = "\r\x1b[K";

uint64_t peakResidentBytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<uint64_t>(usage.ru_maxrss) * 1024;
}

}  // namespace

std::string formatProgress(std::string_view step, uint64_t done, uint64_t total, size_t columns) {
  std::string text(step);
  if (total != 0) {
    const double share = static_cast<double>(std::min(done, total)) / static_cast<double>(total);
    text += fmt::format(" [{:{}}] {}%", std::string(static_cast<size_t>(share * kBarCells), '#'),
                        kBarCells, static_cast<int>(share * 100));
  }
  return text.substr(0, columns - 1);  // A line that wraps could not be erased.
}

ProgressDisplay::ProgressDisplay(std::ostream& errors, bool showBar, bool verbose)
    : errors_(errors), showBar_(showBar && !verbose) {
  if (!verbose) return;
  log_ = std::make_unique<spdlog::logger>(
      "jddr", std::make_shared<spdlog::sinks::ostream_sink_st>(errors, true));
  log_->set_pattern("%n: %v");
}

ProgressDisplay::~ProgressDisplay() {
  if (drawnAtMilliseconds_ != 0) errors_ << kEraseLine << std::flush;
  if (log_)
    log_->info("{} ms: done; at most {} resident, with the dump's pages", elapsedMilliseconds(),
               humanBytes(peakResidentBytes()));
}

void ProgressDisplay::note(std::string_view text) {
  if (log_) log_->info("{}", text);
}

Progress::Listener ProgressDisplay::listener() {
  if (!showBar_ && !log_) return {};
  return std::bind_front(&ProgressDisplay::update, this);
}

void ProgressDisplay::update(std::string_view step, uint64_t done, uint64_t total) {
  const std::unique_lock lock(mutex_, std::try_to_lock);  // No worker waits for the display.
  if (!lock) return;
  const int64_t now = elapsedMilliseconds();
  if (log_ && step != loggedStep_) {
    loggedStep_ = step;
    log_->info("{} ms: {}", now, step);
  }
  if (!showBar_ || now < std::max(kQuietMilliseconds, drawnAtMilliseconds_ + kRedrawMilliseconds))
    return;
  drawnAtMilliseconds_ = now;
  errors_ << std::string(kEraseLine) + formatProgress(step, done, total, screenSize().columns)
          << std::flush;
}

int64_t ProgressDisplay::elapsedMilliseconds() const {
  return std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now() - start_).count();
}

}  // namespace jddr
