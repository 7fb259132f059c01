#pragma once

#include "jvm/jvm.h"

namespace jddr::openj9::stacks {

/// A jdk.internal.vm.Continuation that has a stack of its own at present.
struct ParkedContinuation {
  Address object = 0;
  Address structure = 0;     ///< The J9VMContinuation.
  Address threadObject = 0;  ///< Its virtual thread, if it is one's.
};

/// Found by a walk of the heap: the collector's own lists lack the newest, and may be turned off.
std::vector<ParkedContinuation> findParkedContinuations(const Jvm& jvm, Work& work);

/// Those that have started and not ended, by id.
std::vector<Thread> readVirtualThreads(const Jvm& jvm, Work& work);

}  // namespace jddr::openj9::stacks
