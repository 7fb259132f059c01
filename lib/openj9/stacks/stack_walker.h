#pragma once

#include "openj9/stacks/stack.h"

namespace jddr::openj9::stacks {

/// Every frame from `top` down. Damage ends the walk, and is kept with the frames before it.
Stack walkStack(const Jvm& jvm, const code::CodeIndex& code, const StackTop& top);

}  // namespace jddr::openj9::stacks
