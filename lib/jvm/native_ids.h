#pragma once

#include "jvm/threads.h"

namespace jddr {

/// The operating system's record of a thread is found by its stack pointer. Where the VM has
/// another id for it, that is damage, and the system's is taken. Nothing is compared unless most
/// agree: a dump taken from outside a container, or of a forked copy, numbers threads otherwise.
void reconcileNativeIds(const Dump& dump, std::vector<Thread>& threads, Diagnostics& damage);

}  // namespace jddr
