#pragma once

#include "openj9/stacks/stack.h"

namespace jddr::openj9::stacks {

/// The FrameSlot::role of a JNI local reference that lies in a frame.
constexpr std::string_view kJniLocalRole = "jni local";

/// One list for each of the stack's frames. Damage costs the rest of one frame's slots.
std::vector<std::vector<FrameSlot>> readSlots(const Jvm& jvm, const code::CodeIndex& code,
                                              const Stack& stack, Diagnostics& diagnostics);

}  // namespace jddr::openj9::stacks
