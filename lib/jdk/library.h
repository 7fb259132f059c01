#pragma once

#include <map>
#include <string>

#include "base/dump_text.h"
#include "jdk/object_reader.h"
#include "jvm/jvm.h"

// What the JDK's class library keeps in the heap, for either VM.
namespace jddr {

/// java.lang.System's properties, by name. Throws Unanswerable if the VM had not yet made them.
std::map<std::string, DumpText> systemPropertiesOf(const Jvm& jvm, Diagnostics& diagnostics);

/// Fills in what `info` lacks from those properties, where they can be read.
void describeVmByProperties(const Jvm& jvm, VmInfo& info);

/// The native memory behind all direct ByteBuffers, as the JDK counts it. Throws CorruptData.
uint64_t directBufferBytes(const Jvm& jvm);

/// Monitor::kind of a java.util.concurrent lock, latch or semaphore.
constexpr std::string_view kSynchronizerKind = "synchronizer";

/// The synchronizers that one of `threads` is parked on, by address. `waiting` are the threads that
/// await one of its Conditions.
std::vector<Monitor> findAwaitedSynchronizers(const Jvm& jvm, const std::vector<Thread>& threads,
                                              Diagnostics& diagnostics);

/// Those that have an owner, without their waiters. It walks the heap.
std::vector<Monitor> findHeldSynchronizers(const Jvm& jvm, Work& work);

constexpr std::string_view kReadWriteLockClass =
    "java.util.concurrent.locks.ReentrantReadWriteLock$Sync";

/// The java.lang.Threads among `threads` that hold the read side of such a lock.
std::vector<Address> readHoldersOf(const ObjectReader& reader, const Object& lock,
                                   const std::vector<Thread>& threads);
/// The java.lang.Thread at the head of a synchronizer's queue, or 0.
Address firstWaiterOf(const ObjectReader& reader, const Object& lock);

/// An OutOfMemoryError's message: plain if it is word for word a VM's or the JDK's, and otherwise
/// confidential, since a program may throw its own.
DumpText outOfMemoryMessage(std::string_view text);

/// Sets `cause` from the Throwable that a dump was written for. Damage throws CorruptData.
void readThrownCause(const ObjectReader& reader, const Object& thrown, DumpCause& cause);

}  // namespace jddr
