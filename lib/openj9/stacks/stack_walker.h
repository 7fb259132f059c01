#pragma once

#include "openj9/stacks/stack.h"

namespace jddr::openj9::stacks {

/// Every frame from `top` down. Damage ends the walk, and is kept with the frames before it.
Stack walkStack(const Jvm& jvm, const code::CodeIndex& code, const StackTop& top);

/// Whether the thread may have been running Java code. If so, what it last saved of its pc and
/// stack pointer may be out of date.
bool mayBeRunning(const J9VMThreadPointer& thread);

/// Walks the stack of such a thread from the best start that there is, and marks what is a guess.
Stack walkRunningStack(const Jvm& jvm, const code::CodeIndex& code, const J9VMThreadPointer& thread,
                       const std::optional<Registers>& registers);

}  // namespace jddr::openj9::stacks
