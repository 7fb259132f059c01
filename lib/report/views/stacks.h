#pragma once

#include "analysis/answers/crash.h"
#include "report/canvas.h"

namespace jddr {

Value::Record frameRecord(const Frame& frame);
Value nativeFrameValue(const NativeFrame& frame);
Value deadlocksValue(const std::vector<Deadlock>& cycles, const answers::LockClasses& lockClasses);
/// `crash` and `cause`.
Value::Record incidentKeys(const Canvas& out, const Incident& incident);

/// Draws stacks as jstack does, so that thread-dump viewers can read them.
struct StackView {
  Canvas out;
  answers::LockClasses lockClasses;
  size_t maxFrames = SIZE_MAX;
  bool withDetail = false;  ///< Each frame's type and bytecode index.

  void heading(const Thread& thread) const;
  /// Without `thread`, no locks are shown.
  void frames(const std::vector<Frame>& stack, const Thread* thread) const;
  void nativeFrames(const answers::NativeStack& stack) const;
  void deadlock(const Deadlock& cycle) const;
  /// "<0x00000000ffe01230> (a java.lang.Object)".
  std::string describeLock(Address object) const;
};

/// The guilty thread's native frames, and then its Java frames.
void drawGuiltyThread(const Canvas& out, const answers::Cause& incident, size_t maxFrames);

}  // namespace jddr
