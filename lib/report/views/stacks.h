#pragma once

#include "analysis/answers/crash.h"
#include "analysis/answers/triage.h"
#include "report/canvas.h"

namespace jddr {

Value::Record frameRecord(const Frame& frame);
Value nativeFramesValue(const Canvas& out, const std::vector<NativeFrame>& frames);
Value hangsValue(const std::vector<Hang>& hangs);
Value safepointValue(const Safepoint& safepoint);
/// "stopping its threads, for G1CollectFull". Empty if there is none.
std::string describeSafepoint(const Safepoint& safepoint);
void drawHang(const Canvas& out, const Hang& hang, size_t maxLines);
Value deadlocksValue(const std::vector<Deadlock>& cycles, const answers::LockClasses& lockClasses);
/// `crash` and `cause`.
Value::Record incidentKeys(const Canvas& out, const answers::Cause& incident);

/// Draws stacks as jstack does, so that thread-dump viewers can read them.
struct StackView {
  Canvas out;
  answers::LockClasses lockClasses;
  size_t maxFrames = SIZE_MAX;
  bool withDetail = false;  ///< Each frame's type and bytecode index.

  void heading(const Thread& thread) const;
  /// Without `thread`, no locks are shown.
  void frames(const std::vector<Frame>& stack, const Thread* thread) const;
  /// The same, with each native frame in its place among them. `maxFrames` applies to each kind.
  void mergedFrames(const std::vector<Frame>& stack, const Thread* thread,
                    const answers::NativeStack& native, size_t maxNative = SIZE_MAX) const;
  void deadlock(const Deadlock& cycle) const;
  /// "<0x00000000ffe01230> (a java.lang.Object)".
  std::string describeLock(Address object) const;
};

/// What `crash` and `triage` say under the verdict.
void drawCrashFacts(const Canvas& out, const answers::Cause& incident, size_t maxLater);
/// The fault's registers and instructions, and the top of its stack.
void drawMachineState(const Canvas& out, const answers::Crash& crash);
/// The facts that `triage` gives under its verdict. Returns its key `heap`.
Value drawTriageFacts(const Canvas& out, const answers::Triage& triage);
/// The guilty thread's stack. With a limit, it starts past the frames that only raise the error.
void drawGuiltyThread(const Canvas& out, const answers::Cause& incident, size_t maxFrames);

}  // namespace jddr
