#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/work.h"
#include "dump/dump.h"

namespace jddr {

enum class FrameType { interpreted, compiled, inlined, native, unrecorded };

struct Frame {
  std::string className;  ///< As in Java source.
  std::string method;
  std::string descriptor;
  std::string file;  ///< Empty if the class has none.
  std::optional<int> line;
  std::optional<int> bci;
  FrameType type = FrameType::interpreted;
  bool guessed = false;  ///< Found by scanning, or at a pc with no exact record.
  bool hidden = false;   ///< Thread.getStackTrace() leaves it out: a lambda's or handle's adapter.
  Address classAddress = 0;
  Address methodAddress = 0;
  Address pc = 0;
  Address sp = 0;
  std::vector<Address> lockedObjects;  ///< Monitors that this frame entered.
  std::optional<int> tier;  ///< Of compiled code: HotSpot's tier, or OpenJ9's optimization level.
};

enum class ThreadState { unstarted, runnable, blocked, waiting, timedWaiting, terminated };
enum class WaitKind { none, monitorEnter, objectWait, parked, sleeping };

/// Whose work a thread does. A foreign one was started by native code, and the VM does not know it.
enum class ThreadKind { java, vm, gc, compiler, foreign };

struct Thread {
  std::string name;
  ThreadState state = ThreadState::runnable;
  int64_t javaId = 0;
  uint64_t nativeId = 0;  ///< 0 for an unmounted virtual thread.
  bool daemon = false;
  int priority = 0;
  Address address = 0;  ///< The J9VMThread or JavaThread, or an unmounted thread's continuation.
  Address object = 0;   ///< Its java.lang.Thread.
  bool isVirtual = false;
  Address carrier = 0;  ///< A mounted virtual thread's carrier: its Thread::address.
  WaitKind waitKind = WaitKind::none;
  Address waitObject = 0;  ///< The monitor's object, or the park blocker.
  AddressRange nativeStack;
  AddressRange javaStack;  ///< The same as `nativeStack` on HotSpot.
  ThreadKind kind = ThreadKind::java;
  std::string awaitedClass;  ///< It waits for another thread to initialize this class.
  Address initializer = 0;   ///< That thread's Thread::address.

  // False where the dump lacks them, so that their defaults are not shown as facts.
  bool hasState = true;
  bool hasIdentity = true;  ///< `javaId`, `priority` and `daemon`.

  bool awaitsMonitor() const {
    return waitKind == WaitKind::monitorEnter || waitKind == WaitKind::objectWait;
  }
};

/// A local, an operand or a saved register of a frame.
struct FrameSlot {
  std::string role;  ///< "local 0", "stack 1", "monitor", "spill", "rbx".
  std::string name;  ///< From the class's LocalVariableTable, if it has one.
  Address address = 0;
  uint64_t value = 0;  ///< An object's address, if `isReference`.
  bool isReference = false;
  bool guessed = false;  ///< The frame has no map; the value merely looks like a reference.
};

/// A monitor that is held, wanted or waited on. Threads are named by Thread::object.
struct Monitor {
  Address object = 0;
  std::string kind;  ///< "thin", "inflated", "reserved", "biased".
  Address owner = 0;
  uint64_t entries = 0;  ///< How many times the owner has entered it.
  std::vector<Address> blocked;
  std::vector<Address> waiting;
};

enum class CrashKind {
  unknown,
  fault,
  stackOverflow,
  fatalError,
  abort,
  nativeOutOfMemory,
  sentSignal
};

/// Why the dump was written.
struct DumpCause {
  enum class Kind { requested, crash, outOfMemory };

  Kind kind = Kind::requested;
  DumpText message;             ///< An OutOfMemoryError's, or the VM's own for a fatal error.
  uint64_t nativeThreadId = 0;  ///< The guilty thread, if there is one.
  std::optional<Fault> fault;   ///< For a crash: the real one, not the dump file's.
  CrashKind crashKind = CrashKind::unknown;  ///< The VM sets only those that it alone can know.
  std::string sourceFile;                    ///< Where in its own source the VM gave up.
  std::optional<int> sourceLine;
  std::optional<uint64_t> requestedBytes;  ///< What it failed to allocate.
  Address threadObject = 0;                ///< The guilty thread, where threads have no native ids.
  bool isRecorded = true;  ///< False if `kind` is only `requested` for want of anything else.
};

/// A place where C or C++ called Java.
struct NativeEntry {
  size_t frames = 0;  ///< How many of Threads::frames() are inside this call.
  Address sp = 0;     ///< The native frames above this made the call.
  /// Where they start, if the native unwinder cannot get there through the VM's generated code.
  std::optional<Registers> caller;
};

/// What the VM knows of an address outside the heap, for `whatis`.
struct CodeLocation {
  std::string kind;  ///< "method", "bytecode", "compiled code", "interpreter", "stub".
  std::string name;
  AddressRange range;
};

/// The VM's threads and locks. Only virtualThreads() may walk the heap, and monitors() where a
/// virtual thread can own one while it is unmounted.
class Threads {
 public:
  virtual ~Threads() = default;

  /// The platform threads.
  virtual const std::vector<Thread>& all() const = 0;
  /// Started and not ended, mounted or not.
  virtual std::vector<Thread> virtualThreads(Work& work) const = 0;
  /// Innermost first. Damage costs only the remaining frames, and is recorded.
  virtual std::vector<Frame> frames(const Thread& thread, Diagnostics& diagnostics) const = 0;
  /// One list for each of frames(). Inlined frames' references are under the frame that holds them.
  virtual std::vector<std::vector<FrameSlot>> slots(const Thread& thread,
                                                    Diagnostics& diagnostics) const = 0;
  virtual std::vector<Monitor> monitors(Diagnostics& diagnostics) const = 0;
  virtual DumpCause dumpCause(Diagnostics& diagnostics) const = 0;
  virtual std::optional<CodeLocation> locateCode(Address address) const = 0;
  /// Innermost first. frames() reports the damage that this meets.
  virtual std::vector<NativeEntry> nativeEntries(const Thread& /*thread*/) const { return {}; }
};

/// No real stack is this deep.
constexpr size_t kMaxFrames = 1'000'000;
constexpr size_t kMaxThreads = 1'000'000;

}  // namespace jddr
