#pragma once

#include "hotspot/code/code_cache.h"
#include "hotspot/stacks/runtime.h"
#include "hotspot/stacks/stack.h"

namespace jddr::hotspot::execution {

/// Every JavaThread, with what its java.lang.Thread says.
std::vector<Thread> readPlatformThreads(const Runtime& runtime, Diagnostics& damage);

/// Sets Thread::awaitedClass and Thread::initializer.
void readClassWaits(const Runtime& runtime, std::vector<Thread>& threads);

/// The virtual threads that have started and not ended. It walks the heap if there may be any.
std::vector<Thread> readVirtualThreads(const Runtime& runtime, const std::vector<Thread>& platform,
                                       Work& work);

/// Whether the program may have run a continuation.
bool usesContinuations(const Runtime& runtime);

/// Calls `visit` for each instance of a class of the JDK.
void forEachInstance(const Runtime& runtime, std::string_view className, Work& work,
                     const std::function<void(const Object&)>& visit);

// In each of these three walks, damage costs the remaining frames, and is recorded.

/// A platform thread's stack, with that of a virtual thread that it carries on top.
Stack walkThread(const Runtime& runtime, const Thread& thread, Diagnostics& diagnostics);
/// The frames that are frozen in a virtual thread's continuation.
Stack walkUnmounted(const Runtime& runtime, const Thread& thread, Diagnostics& diagnostics);
/// The frames of one jdk.internal.vm.StackChunk.
Stack walkChunk(const Runtime& runtime, const Object& chunk, Diagnostics& diagnostics);

/// Drops the carrier's frames. False, with no change, if no continuation is on the stack.
bool keepContinuation(Stack& stack);

DumpCause findDumpCause(const Runtime& runtime, const std::vector<Thread>& threads,
                        Diagnostics& diagnostics);

/// The monitors that are held, wanted or waited on, from the stacks and the VM's list. The heap is
/// walked only if one of them is owned or wanted by a thread that is on no stack: a virtual one.
std::vector<Monitor> findMonitors(const Runtime& runtime, const Threads& threads,
                                  Diagnostics& diagnostics);

/// 0 if the monitor is free, or its object has died.
Address objectOfMonitor(const Runtime& runtime, Address monitor);

/// The ObjectMonitors that contended and awaited locks are inflated to, as far as the VM's list of
/// them can be read.
std::vector<Address> objectMonitors(const Runtime& runtime, Diagnostics& diagnostics);

/// The slots of the objects that a thread has locked with lightweight locking.
AddressRange lockStackOf(const Runtime& runtime, const Thread& thread);

class HotSpotThreads : public Threads {
 public:
  HotSpotThreads(const Jvm& jvm, Diagnostics& damage);

  const std::vector<Thread>& all() const override { return threads_; }
  std::vector<Thread> virtualThreads(Work& work) const override {
    return readVirtualThreads(runtime_, threads_, work);
  }
  std::vector<Frame> frames(const Thread& thread, Diagnostics& diagnostics) const override;
  std::vector<std::vector<FrameSlot>> slots(const Thread& thread,
                                            Diagnostics& diagnostics) const override;
  std::vector<Monitor> monitors(Diagnostics& diagnostics) const override {
    return findMonitors(runtime_, *this, diagnostics);
  }
  DumpCause dumpCause(Diagnostics& diagnostics) const override {
    return findDumpCause(runtime_, threads_, diagnostics);
  }
  std::optional<CodeLocation> locateCode(Address address) const override {
    return execution::locateCode(runtime_.jvm, runtime_.code, address);
  }
  std::vector<NativeEntry> nativeEntries(const Thread& thread) const override;

  const Runtime& runtime() const { return runtime_; }
  Stack stackOf(const Thread& thread, Diagnostics& diagnostics) const;

 private:
  /// The part of a Frame that is the same for every call of a method.
  const Frame& describe(const Method& method) const;

  Runtime runtime_;
  std::vector<Thread> threads_;
  mutable std::mutex mutex_;
  mutable std::unordered_map<Address, Frame> descriptions_;
};

}  // namespace jddr::hotspot::execution
