#pragma once

#include "hotspot/stacks/frame_reader.h"

namespace jddr::hotspot::execution {

/// The registers that a thread had when it last ran Java code or a leaf routine: its own, or those
/// that a signal or an exception interrupted.
std::optional<Registers> interruptedRegisters(const Runtime& runtime, const Thread& javaThread);

/// The innermost Java frame of a thread that has recorded none, because it was running. Of the
/// frames that the registers suggest, this is the first whose callers make sense.
std::optional<StackFrame> findRunningFrame(const FrameReader& reader, const Registers& registers);

}  // namespace jddr::hotspot::execution
