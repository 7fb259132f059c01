#pragma once

#include "hotspot/stacks/runtime.h"
#include "hotspot/stacks/stack.h"

// Damage costs the remaining frames, and is recorded.
namespace jddr::hotspot::execution {

/// A platform thread's stack, with that of a virtual thread that it carries on top.
Stack walkThread(const Runtime& runtime, const Thread& thread, Diagnostics& diagnostics);
/// The frames that are frozen in a virtual thread's continuation.
Stack walkUnmounted(const Runtime& runtime, const Thread& thread, Diagnostics& diagnostics);
/// The frames of one jdk.internal.vm.StackChunk.
Stack walkChunk(const Runtime& runtime, const Object& chunk, Diagnostics& diagnostics);

/// Drops the carrier's frames. False, with no change, if no continuation is on the stack.
bool keepContinuation(Stack& stack);

}  // namespace jddr::hotspot::execution
