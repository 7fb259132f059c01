#pragma once

#include "jvm/threads.h"
#include "native/unwinder.h"

namespace jddr {

/// An entry in one of the VM's ring buffers.
struct Event {
  std::string log;     ///< The VM's own name for the buffer.
  double seconds = 0;  ///< Since the VM started.
  Address thread = 0;  ///< A Thread::address, or 0.
  DumpText message;
};

struct Compilation {
  std::string className;
  std::string method;
  std::string descriptor;
  std::optional<int> tier;  ///< As Frame::tier.
  std::string exclusion;    ///< The option that keeps this method from being compiled.
};

/// A pause of all Java threads: HotSpot's safepoint, or OpenJ9's exclusive access.
struct Safepoint {
  enum class State { none, stopping, stopped };

  State state = State::none;
  std::string operation;              ///< What it is for, as the VM calls that.
  std::optional<double> seconds;      ///< It has lasted at least this long.
  std::vector<Address> stillRunning;  ///< By Thread::address.
};

/// The threads between JNI's GetPrimitiveArrayCritical and its release, while a collection waits
/// for them. Both lists are empty if none waits.
struct GcLocker {
  std::vector<Address> holders;  ///< By Thread::address.
  std::vector<Address> stalled;
};

/// What the VM noted of its run and its machine.
struct Surroundings {
  std::optional<double> uptimeSeconds;
  bool uptimeIsLeast = false;  ///< The dump has only the time of something that came before it.
  std::optional<uint64_t> processors;        ///< The machine's.
  std::optional<uint64_t> usableProcessors;  ///< Within a container's or an affinity's limit.
  std::optional<uint64_t> memoryBytes;
  std::optional<uint64_t> usableMemoryBytes;
  std::optional<bool> inContainer;
};

/// What the VM itself was doing, apart from running Java. What a VM does not record is empty.
/// Damage throws CorruptData. Not thread-safe.
class Activity {
 public:
  virtual ~Activity() = default;

  /// As Threads::dumpCause(), but also for a VM that had not yet made its threads.
  virtual DumpCause dumpCause(Diagnostics& diagnostics) const = 0;
  /// The VM's threads that Threads::all() lacks. They have a name, a kind, an address and an id.
  virtual std::vector<Thread> ownThreads() const { return {}; }
  virtual std::optional<Compilation> compilationOn(const Thread& /*thread*/) const { return {}; }
  virtual Safepoint safepoint() const { return {}; }
  virtual GcLocker gcLocker() const { return {}; }
  /// In any order.
  virtual std::vector<Event> events(Diagnostics& /*diagnostics*/) const { return {}; }
  /// What a log has in place of a stack to unwind. The guilty thread's start at its error.
  virtual std::vector<NativeFrame> loggedFrames(uint64_t /*nativeId*/) const { return {}; }
  virtual Surroundings surroundings() const { return {}; }
};

}  // namespace jddr
