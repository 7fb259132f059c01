#pragma once

#include "native/unwinder.h"

// What the C and C++ runtimes keep of their own.
namespace jddr {

/// What glibc wrote before it aborted: of the heap, an assertion or a smashed stack. Or empty.
DumpText findAbortMessage(const AddressSpace& memory);

/// "terminate called after throwing an instance of 'std::out_of_range': no account 42", if `frames`
/// are those of a thread that std::terminate() ends. Otherwise empty.
DumpText findUncaughtException(const AddressSpace& memory, const Unwinder& unwinder,
                               const std::vector<NativeFrame>& frames);

struct MutexWait {
  Address mutex = 0;
  uint64_t ownerId = 0;  ///< A native thread's, which may have ended.
  NativeFrame caller;    ///< The first frame outside the C library.
};

/// The glibc mutex that a thread sleeps on in pthread_mutex_lock().
std::optional<MutexWait> findMutexWait(const AddressSpace& memory, const Unwinder& unwinder,
                                       const NativeThread& thread);

}  // namespace jddr
