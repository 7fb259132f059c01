#pragma once

#include <unordered_map>

#include "jvm/jvm.h"
#include "openj9/stacks/stack.h"
#include "structures/openj9/stacks.h"

namespace jddr::openj9 {

std::unique_ptr<Threads> readThreads(const Jvm& jvm, Diagnostics& damage);

namespace stacks {

/// One for each J9VMThread, in the VM's order. Damage costs what it hides of a thread.
std::vector<Thread> readPlatformThreads(const Jvm& jvm, Diagnostics& damage);

/// The virtual thread that a platform thread carries, if any.
std::optional<Thread> readMountedThread(const Jvm& jvm, const Thread& carrier,
                                        Diagnostics& diagnostics);

/// Sets the name, id, priority and daemon flag from `thread.object`.
void readThreadObject(const Jvm& jvm, Thread& thread);

/// Mounting swaps two stacks: the J9VMThread then has the virtual thread's, and this its own.
std::optional<J9VMContinuationPointer> mountedContinuation(const J9VMThreadPointer& thread);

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

/// The J9RASCrashInfo that the VM's signal handler fills in.
struct CrashRecord {
  Address thread = 0;  ///< The J9VMThread; 0 if the thread was not the VM's.
  uint64_t nativeThreadId = 0;
  std::string_view text;  ///< Its gpInfo: the signal and the registers as name=value.
};

std::optional<CrashRecord> readCrashRecord(const Jvm& jvm);
Fault faultOf(const Dump& dump, const CrashRecord& record);

/// The thread that had the VM write this dump; 0 if something else wrote it.
uint64_t dumpingThreadId(const Jvm& jvm);

DumpCause readDumpCause(const Jvm& jvm, Diagnostics& diagnostics);

class J9Threads : public Threads {
 public:
  J9Threads(const Jvm& jvm, Diagnostics& damage);

  static const J9Threads& of(const Jvm& jvm) {
    return static_cast<const J9Threads&>(jvm.threads());
  }
  const code::CodeIndex& code() const { return code_; }
  /// With the frames that are no Java method's. Damage and doubt are recorded.
  Stack stackOf(const Thread& thread, Diagnostics& diagnostics) const;

  const std::vector<Thread>& all() const override { return threads_; }
  std::vector<Thread> virtualThreads(Work& work) const override {
    return readVirtualThreads(jvm_, work);
  }
  std::vector<Frame> frames(const Thread& thread, Diagnostics& diagnostics) const override;
  std::vector<std::vector<FrameSlot>> slots(const Thread& thread,
                                            Diagnostics& diagnostics) const override;
  std::vector<Monitor> monitors(Diagnostics& diagnostics) const override;
  DumpCause dumpCause(Diagnostics& diagnostics) const override {
    return readDumpCause(jvm_, diagnostics);
  }
  std::optional<CodeLocation> locateCode(Address address) const override {
    return code_.locate(address);
  }
  std::vector<NativeEntry> nativeEntries(const Thread& thread) const override;

 private:
  Stack walk(const Thread& thread) const;

  const Jvm& jvm_;
  code::CodeIndex code_;
  std::vector<Thread> threads_;
  /// By native id: where each thread was when it faulted or was stopped.
  std::unordered_map<uint64_t, std::optional<Registers>> registers_;
  /// It asked for the dump, so unless it aborted it had saved its state first.
  uint64_t requestingThreadId_ = 0;
};

/// For each of the stack's frames, the index in Threads::frames() of the one that it is or serves.
std::vector<uint32_t> javaFrameIndexes(const Stack& stack);

}  // namespace stacks
}  // namespace jddr::openj9
