#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "jvm/jvm.h"
#include "native/c_runtime.h"

namespace jddr {

constexpr std::string_view kCarrierThreadClass = "jdk.internal.misc.CarrierThread";

/// The threads that a question is asked of.
class ThreadSet {
 public:
  /// `withVirtual` may walk the heap.
  ThreadSet(const Jvm& jvm, bool withVirtual, Work& work);

  const Jvm& jvm() const { return jvm_; }
  const std::vector<Thread>& all() const { return threads_; }
  /// By its java.lang.Thread; null if it has ended or is not in the set.
  const Thread* byObject(Address object) const;
  /// The virtual thread that is mounted there if the set has one, or else the platform thread.
  const Thread* runningOn(uint64_t nativeId) const;
  /// The name of any java.lang.Thread, in the set or not.
  std::string nameOf(Address object) const;
  /// By Thread::address: the virtual thread that is mounted there if the set has one.
  const Thread* byAddress(Address address) const;
  bool hasVirtual() const { return hasVirtual_; }

  /// Finds who waits for a pthread mutex. If anyone does, runningOn() also knows the threads that
  /// are not Java's from then on.
  void readMutexWaits(const Unwinder& unwinder, Diagnostics& diagnostics);
  /// By native id.
  const std::map<uint64_t, MutexWait>& mutexWaits() const { return mutexWaits_; }

 private:
  const Jvm& jvm_;
  std::vector<Thread> threads_;
  std::unordered_map<Address, size_t> indexByObject_;
  std::unordered_map<uint64_t, size_t> indexByNativeId_;
  bool hasVirtual_;
  std::vector<Thread> others_;
  std::map<uint64_t, MutexWait> mutexWaits_;
};

/// The VM's own threads and the foreign ones: all in the dump that Threads::all() lacks.
std::vector<Thread> findOtherThreads(const Jvm& jvm, const Unwinder& unwinder,
                                     Diagnostics& diagnostics);

/// Whether the program has started a virtual thread. It does not walk the heap.
bool usesVirtualThreads(const Jvm& jvm);

/// False for the threads that findOtherThreads() gives.
inline bool hasJavaState(const Thread& thread) {
  return thread.kind == ThreadKind::java || thread.object != 0;
}

/// Its name; "#31" for one that has none, as most virtual threads do.
inline std::string labelOf(const Thread& thread) {
  return thread.name.empty() && thread.hasIdentity ? "#" + std::to_string(thread.javaId)
                                                   : thread.name;
}

/// As java.lang.Thread.State spells it.
std::string_view nameOf(ThreadState state);
std::string_view nameOf(FrameType type);
std::string_view nameOf(ThreadKind kind);

/// "java.lang.Thread.run(Thread.java:840)", as a StackTraceElement prints.
std::string describeFrame(const Frame& frame);

/// The class of the object at `address`; empty, with a diagnostic, if it is damaged.
std::string classNameAt(const Jvm& jvm, Address address, Diagnostics& diagnostics);

/// Runs one part of an answer that has others. If the dump is damaged there, or cannot answer it,
/// records "cannot read `subject`: cause" and returns false.
bool attemptPart(Diagnostics& diagnostics, std::string_view subject,
                 const std::function<void()>& part);

}  // namespace jddr
