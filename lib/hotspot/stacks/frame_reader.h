#pragma once

#include "hotspot/stacks/runtime.h"
#include "hotspot/stacks/stack.h"

namespace jddr::hotspot::execution {

/// Steps from frame to frame within one stack. What makes no sense there throws CorruptData.
class FrameReader {
 public:
  /// `thread` is the JavaThread, or 0 for a stack chunk.
  FrameReader(const Runtime& runtime, AddressRange stack, Address thread)
      : runtime_(runtime), stack_(stack), thread_(thread) {}

  const Runtime& runtime() const { return runtime_; }
  AddressRange stack() const { return stack_; }

  StackFrame frameAt(FramePosition position) const;
  /// Nothing after the thread's first frame.
  std::optional<FramePosition> callerOf(const StackFrame& frame) const;

  /// The last Java frame that a JavaFrameAnchor records, if it records one.
  std::optional<FramePosition> anchoredAt(Address anchor) const;
  /// The frame whose callee's frame ends at `sp`.
  FramePosition returningTo(Address sp) const;
  /// Whether this stub stands in for a caller that is still frozen in a continuation.
  bool isReturnBarrier(Address pc) const;
  bool isInterpreterFrame(Address fp) const;

 private:
  void readInterpreted(StackFrame& frame) const;
  const InterpreterLayout& layoutAt(Address fp) const;
  void readGenerated(StackFrame& frame) const;
  Address findCallWrapper(const FramePosition& position) const;
  Address findUpcallAnchor(const StackFrame& frame) const;
  Address absolute(Address base, uint64_t value) const;

  const Runtime& runtime_;
  AddressRange stack_;
  Address thread_;
};

/// The registers that a thread had when it last ran Java code or a leaf routine: its own, or those
/// that a signal or an exception interrupted.
std::optional<Registers> interruptedRegisters(const Runtime& runtime, const Thread& javaThread);

/// The innermost Java frame of a thread that has recorded none, because it was running. Of the
/// frames that the registers suggest, this is the first whose callers make sense.
std::optional<StackFrame> findRunningFrame(const FrameReader& reader, const Registers& registers);

}  // namespace jddr::hotspot::execution
