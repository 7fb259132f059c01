#pragma once

#include "hotspot/stacks/runtime.h"

namespace jddr::hotspot::execution {

/// Every JavaThread, with what its java.lang.Thread says.
std::vector<Thread> readPlatformThreads(const Runtime& runtime, Diagnostics& damage);

/// The virtual threads that have started and not ended. It walks the heap if there may be any.
std::vector<Thread> readVirtualThreads(const Runtime& runtime, const std::vector<Thread>& platform,
                                       Work& work);

/// Whether the program may have run a continuation.
bool usesContinuations(const Runtime& runtime);

/// Calls `visit` for each instance of a class of the JDK.
void forEachInstance(const Runtime& runtime, std::string_view className, Work& work,
                     const std::function<void(const Object&)>& visit);

}  // namespace jddr::hotspot::execution
