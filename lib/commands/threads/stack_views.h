#pragma once

#include <vector>

#include "analysis/threads/locks.h"
#include "commands/command.h"
#include "native/unwinder.h"

namespace jddr {

constexpr Parameter kVirtualOption{"--virtual", "",
                                   "Include virtual threads, which may walk the heap"};
constexpr Parameter kHiddenOption{"--hidden", "",
                                  "Include the frames that Thread.getStackTrace() hides"};

/// The session's unwinder.
const Unwinder& unwinderOf(const Invocation& invocation);

/// Drops the hidden frames. The frame below one takes over its locks.
std::vector<Frame> visibleFrames(std::vector<Frame> frames);

Value::Record frameRecord(const Frame& frame);
Value nativeFrameValue(const NativeFrame& frame);
Value deadlocksValue(const ThreadSet& threads, const std::vector<Deadlock>& deadlocks,
                     Diagnostics& diagnostics);

/// Writes stacks as jstack does, so that thread-dump viewers can read them.
struct StackWriter {
  const Jvm& jvm;
  Report& report;
  Diagnostics& diagnostics;
  bool withDetail = false;  ///< Each frame's type and bytecode index.
  size_t maxFrames = SIZE_MAX;

  void heading(const Thread& thread) const;
  /// Without `thread`, no locks are shown.
  void frames(const std::vector<Frame>& stack, const Thread* thread) const;
  void deadlock(const Deadlock& cycle) const;
  /// "<0x00000000ffe01230> (a java.lang.Object)".
  std::string describeLock(Address object) const;
};

void writeNativeFrames(const Invocation& invocation, const std::vector<NativeFrame>& frames,
                       size_t maxFrames = SIZE_MAX);

}  // namespace jddr
