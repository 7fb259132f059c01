#include <unordered_set>

#include "base/text.h"
#include "jdk/object_reader.h"
#include "jdk/thread_object.h"
#include "openj9/stacks/stack.h"
#include "openj9/stacks/threads.h"

namespace jddr::openj9::stacks {
namespace {

constexpr JavaField kContinuationStructure{kContinuationClass, "vmRef"};
constexpr JavaField kContinuationThread{kContinuationClass, "vthread"};
/// It came with JDK 24, as did the states in which it is read.
constexpr JavaField kContinuationBlocker{kContinuationClass, "blocker"};

/// The VM loads the class in every program, but initializes it only before the first instance.
bool mayHaveContinuations(const Jvm& jvm) {
  const Class* klass = findJdkClass(jvm.classes(), kContinuationClass);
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

void addUnmountedThreads(const Jvm& jvm, Work& work, std::vector<Thread>& threads) {
  const std::vector<ParkedContinuation> continuations = findParkedContinuations(jvm, work);
  if (continuations.empty()) return;
  const ObjectReader reader(jvm);
  const VirtualThreadStates states(jvm);
  for (const ParkedContinuation& each : continuations) {
    if (each.threadObject == 0) continue;
    Thread thread{.address = each.structure, .object = each.threadObject, .isVirtual = true};
    work.diagnostics.attempt("the virtual thread at " + hex(thread.object), [&] {
      thread.javaStack = topOf(J9VMContinuationPointer(jvm.context(), each.structure)).range;
      readThreadIdentity(reader, thread);
      states.read(thread);
      if (thread.awaitsMonitor())
        thread.waitObject = reader.get(reader.at(each.object), kContinuationBlocker).address();
    });
    if (thread.state != ThreadState::unstarted && thread.state != ThreadState::terminated)
      threads.push_back(std::move(thread));
  }
}

}  // namespace

std::vector<ParkedContinuation> findParkedContinuations(const Jvm& jvm, Work& work) {
  std::vector<ParkedContinuation> found;
  if (!mayHaveContinuations(jvm)) return found;
  const std::unordered_set<Address> mounted = mountedContinuations(jvm, work.diagnostics);
  const ObjectReader reader(jvm);
  forEachJdkInstance(jvm, kContinuationClass, work, [&](const Object& object) {
    const Address structure = reader.get(object, kContinuationStructure).bits;
    if (structure != 0 && !mounted.contains(structure))
      found.push_back({object.address, structure, reader.get(object, kContinuationThread).bits});
  });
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
