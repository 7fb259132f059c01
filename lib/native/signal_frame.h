#pragma once

#include <vector>

#include "memory/address_space.h"

namespace jddr {

/// For Context::noteRecognised(), by whoever lets an answer rest on one.
constexpr std::string_view kSignalFrameRecognised =
    "the kernel's signal frame, on a thread's stack";

/// The signals that a Linux thread was handling, innermost first, from the frames that the kernel
/// pushed between its stack pointer and the end of its stack. Each has the interrupted registers.
/// The remains of a signal that was handled long ago are left out if unwind tables prove them so.
std::vector<Fault> findSignalFrames(const AddressSpace& memory, const NativeThread& thread);

}  // namespace jddr
