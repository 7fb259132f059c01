#pragma once

#include "jvm/jvm.h"
#include "structures/openj9/stacks.h"

namespace jddr::openj9::stacks {

/// One for each J9VMThread, in the VM's order. Damage costs what it hides of a thread.
std::vector<Thread> readPlatformThreads(const Jvm& jvm, Diagnostics& damage);

/// The virtual thread that a platform thread carries, if any.
std::optional<Thread> readMountedThread(const Jvm& jvm, const Thread& carrier,
                                        Diagnostics& diagnostics);

/// Sets the name, id, priority and daemon flag from `thread.object`.
void readThreadObject(const Jvm& jvm, Thread& thread);

/// Mounting swaps two stacks: the J9VMThread then has the virtual thread's, and this its own.
std::optional<J9VMContinuationPointer> mountedContinuation(const J9VMThreadPointer& thread);

}  // namespace jddr::openj9::stacks
