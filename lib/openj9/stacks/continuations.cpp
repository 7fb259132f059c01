#include "openj9/stacks/continuations.h"

#include <unordered_set>

#include "base/text.h"
#include "jdk/object_reader.h"
#include "jvm/heap_walk.h"
#include "openj9/stacks/stack.h"
#include "openj9/stacks/thread_list.h"

namespace jddr::openj9::stacks {
namespace {

constexpr std::string_view kContinuationClass = "jdk.internal.vm.Continuation";

/// The VM loads the class in every program, but initializes it only before the first instance.
bool mayHaveContinuations(const Jvm& jvm) {
  const Class* klass = jvm.classes().find(kContinuationClass);
  return klass != nullptr && J9ClassPointer(jvm.context(), klass->address).initializeStatus() !=
                                 ClassStates::J9ClassInitNotInitialized(jvm.context());
}

std::unordered_set<Address> mountedContinuations(const Jvm& jvm, Diagnostics& diagnostics) {
  std::unordered_set<Address> mounted;
  for (const Thread& thread : jvm.threads().all()) {
    diagnostics.attempt("the thread at " + hex(thread.address), [&] {
      if (const auto continuation = mountedContinuation({jvm.context(), thread.address}))
        mounted.insert(continuation->address());
    });
  }
  return mounted;
}

/// Names VirtualThread's states by the class's own constants, which change between releases.
class VirtualThreadStates {
 public:
  explicit VirtualThreadStates(const Jvm& jvm) : reader_(jvm) {
    using enum ThreadState;
    add("NEW", unstarted, WaitKind::none);
    add("TERMINATED", terminated, WaitKind::none);
    add("PARKED", waiting, WaitKind::parked);
    add("TIMED_PARKED", timedWaiting, WaitKind::parked);
    add("BLOCKED", blocked, WaitKind::monitorEnter);
    add("WAIT", waiting, WaitKind::objectWait);
    add("TIMED_WAIT", timedWaiting, WaitKind::objectWait);
    suspended_ = valueOf("SUSPENDED").value_or(0);
  }

  void read(const ParkedContinuation& continuation, Thread& thread) const {
    const Object object = reader_.at(thread.object);
    const std::optional<JavaValue> value = reader_.field(object, "state");
    const auto known = value ? states_.find(value->integer() & ~suspended_) : states_.end();
    if (known == states_.end()) return;
    std::tie(thread.state, thread.waitKind) = known->second;
    if (thread.waitKind == WaitKind::none) return;
    const auto blocker = thread.waitKind == WaitKind::parked
                             ? reader_.field(object, "parkBlocker")
                             : reader_.field(reader_.at(continuation.object), "blocker");
    if (blocker) thread.waitObject = blocker->address();
  }

 private:
  std::optional<int64_t> valueOf(std::string_view name) const {
    const std::optional<JavaValue> value = reader_.staticField("java.lang.VirtualThread", name);
    return value ? std::optional(value->integer()) : std::nullopt;
  }

  void add(std::string_view name, ThreadState state, WaitKind kind) {
    if (const auto value = valueOf(name)) states_[*value] = {state, kind};
  }

  ObjectReader reader_;
  std::map<int64_t, std::pair<ThreadState, WaitKind>> states_;
  int64_t suspended_ = 0;
};

void addUnmountedThreads(const Jvm& jvm, Work& work, std::vector<Thread>& threads) {
  const std::vector<ParkedContinuation> continuations = findParkedContinuations(jvm, work);
  if (continuations.empty()) return;
  const VirtualThreadStates states(jvm);
  for (const ParkedContinuation& each : continuations) {
    if (each.threadObject == 0) continue;
    Thread thread;
    thread.isVirtual = true;
    thread.address = each.structure;
    thread.object = each.threadObject;
    work.diagnostics.attempt("the virtual thread at " + hex(thread.object), [&] {
      readThreadObject(jvm, thread);
      states.read(each, thread);
      thread.javaStack = topOf(J9VMContinuationPointer(jvm.context(), each.structure)).range;
    });
    if (thread.state != ThreadState::unstarted && thread.state != ThreadState::terminated)
      threads.push_back(std::move(thread));
  }
}

}  // namespace

std::vector<ParkedContinuation> findParkedContinuations(const Jvm& jvm, Work& work) {
  std::vector<ParkedContinuation> found;
  if (!mayHaveContinuations(jvm)) return found;
  std::vector<bool> wanted;
  for (const Class& each : jvm.classes().all()) wanted.push_back(each.extends(kContinuationClass));
  const std::unordered_set<Address> mounted = mountedContinuations(jvm, work.diagnostics);
  const ObjectReader reader(jvm);
  Diagnostics damage;
  forEachObject(jvm, work, wanted, [&](const HeapObject& each) {
    damage.attempt("a continuation", [&] {
      const Object object = reader.at(each.address);
      const Address structure = reader.field(object, "vmRef").value_or(JavaValue()).bits;
      if (structure == 0 || mounted.contains(structure)) return;
      found.push_back(
          {each.address, structure, reader.field(object, "vthread").value_or(JavaValue()).bits});
    });
    return true;
  });
  work.diagnostics.merge(damage);
  return found;
}

std::vector<Thread> readVirtualThreads(const Jvm& jvm, Work& work) {
  std::vector<Thread> threads;
  for (const Thread& carrier : jvm.threads().all())
    if (auto mounted = readMountedThread(jvm, carrier, work.diagnostics))
      threads.push_back(std::move(*mounted));
  addUnmountedThreads(jvm, work, threads);
  std::ranges::stable_sort(threads, {}, &Thread::javaId);
  return threads;
}

}  // namespace jddr::openj9::stacks
