#pragma once

#include <atomic>
#include <functional>
#include <string>

#include "base/diagnostics.h"

namespace jddr {

/// How far a long step has come, and the place where Ctrl-C stops it.
class Progress {
 public:
  /// Called from any worker thread.
  using Listener = std::function<void(std::string_view step, uint64_t done, uint64_t total)>;

  Progress() = default;
  Progress(Listener listener, const std::atomic<bool>* interrupted)
      : listener_(std::move(listener)), interrupted_(interrupted) {}

  void begin(std::string step, uint64_t total);
  /// Thread-safe. Throws Interrupted once the user has asked to stop.
  void advance(uint64_t amount);

 private:
  Listener listener_;
  const std::atomic<bool>* interrupted_ = nullptr;
  std::string step_;
  uint64_t total_ = 0;
  std::atomic<uint64_t> done_ = 0;
};

/// What one command may use, and what it found missing.
struct Work {
  unsigned jobs = 1;
  /// Arrays that would take private memory past this are backed by temporary files.
  uint64_t memoryLimitBytes = UINT64_MAX;
  Progress progress;
  Diagnostics diagnostics;
};

/// Runs `step`, and returns what it added to `work.diagnostics`, or would have but for repeats.
Diagnostics diagnosticsOf(Work& work, const std::function<void()>& step);

}  // namespace jddr
