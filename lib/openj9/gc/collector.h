#pragma once

#include <functional>

#include "jvm/jvm.h"
#include "structures/openj9/gc.h"

namespace jddr::openj9::gc {

enum class Policy { optthruput, optavgpause, gencon, balanced, metronome, nogc };

inline J9JavaVMPointer vmOf(const Jvm& jvm) { return {jvm.context(), jvm.anchor()}; }
MM_GCExtensionsPointer extensionsOf(const Jvm& jvm);

/// Throws Unanswerable for a policy that is none of these.
Policy policyOf(const Jvm& jvm);
std::string_view nameOf(Policy policy);
bool hasNursery(const Jvm& jvm);
/// The old space, if there is a nursery. Else empty.
AddressRange tenureRange(const Jvm& jvm);

/// Whether a collection had stopped the program, or was copying or sweeping beside it.
bool isCollecting(const Jvm& jvm);
bool isCompacting(const Jvm& jvm, Diagnostics& damage);
/// Whether the last global collection compacted, which reuses the mark map as a table of moves.
bool hasCompacted(const Jvm& jvm);
/// Whether the mark map was being cleared or filled beside the program.
bool isMarkingConcurrently(const Jvm& jvm);

/// Whether the thread was free to change the heap.
bool runsJava(J9VMThreadPointer thread);
/// Visits each thread. Damage costs that thread's `subject`, or the rest of the ring.
void forEachThread(const Jvm& jvm, std::string_view subject, Diagnostics& damage,
                   const std::function<void(J9VMThreadPointer)>& visit);
/// The words in the registers and on top of the C stack of each thread that runs Java, sorted.
std::vector<uint64_t> wordsInUse(const Jvm& jvm);

/// The unused end of a thread's buffer. It holds stale bytes and has no hole's header.
struct OpenBuffer {
  AddressRange unused;
  Address thread = 0;
  bool isActive = false;  ///< Its thread was running, so may not have finished its last object.
  Address base = 0;       ///< Where a thread-local heap starts.
};

/// Thread-local heaps, and metronome's caches of cells.
std::vector<OpenBuffer> readAllocationBuffers(const Jvm& jvm, Diagnostics& damage);

/// What threads had reserved for the copies that a collection makes.
std::vector<OpenBuffer> readCopyBuffers(const Jvm& jvm, Diagnostics& damage);

}  // namespace jddr::openj9::gc
