#include "base/text.h"
#include "jdk/thread_object.h"
#include "jvm/native_ids.h"
#include "openj9/parts.h"
#include "openj9/stacks/stack.h"
#include "openj9/stacks/threads.h"

namespace jddr::openj9::stacks {
namespace {

Address objectIn(const Jvm& jvm, const VoidPointer& handle) {
  return jvm.objects().decodeHandle(handle.address());
}

WaitKind waitKindOf(const J9VMThreadPointer& thread) {
  const Context& vm = thread.context();
  const UDATA flags = thread.publicFlags();
  if (flags.anyBitsIn(ThreadFlags::J9_PUBLIC_FLAGS_THREAD_BLOCKED(vm)))
    return WaitKind::monitorEnter;
  if (flags.anyBitsIn(ThreadFlags::J9_PUBLIC_FLAGS_THREAD_WAITING(vm))) {
    // Only the thread library knows that a waiter was notified, and wants its monitor back.
    const bool isBlocked =
        !thread.osThread().isNull() &&
        thread.osThread().flags().anyBitsIn(ThreadFlags::J9THREAD_FLAG_BLOCKED(vm));
    return isBlocked ? WaitKind::monitorEnter : WaitKind::objectWait;
  }
  if (flags.anyBitsIn(ThreadFlags::J9_PUBLIC_FLAGS_THREAD_PARKED(vm))) return WaitKind::parked;
  if (flags.anyBitsIn(ThreadFlags::J9_PUBLIC_FLAGS_THREAD_SLEEPING(vm))) return WaitKind::sleeping;
  return WaitKind::none;
}

/// It waits on a lock that names the class, whose status has the initializing thread in its high
/// bits.
void readClassWait(const Jvm& jvm, Thread& thread) {
  constexpr uint64_t kStatusMask = 0xff;
  const ObjectReader reader(jvm);
  const Object lock = reader.at(thread.waitObject);
  if (lock.klass->name != "java.lang.J9VMInternals$ClassInitializationLock") return;
  const Address mirror = reader.field(lock, "theClass").value_or(JavaValue()).address();
  const auto klass = std::ranges::find(jvm.classes().all(), mirror, &Class::mirror);
  if (klass == jvm.classes().all().end()) return;
  thread.initializer =
      J9ClassPointer(jvm.context(), klass->address).initializeStatus().bits() & ~kStatusMask;
  if (thread.initializer != 0) thread.awaitedClass = klass->name;
}

/// Of whichever Java thread the J9VMThread is running.
void readRunState(const Jvm& jvm, const J9VMThreadPointer& vmThread, Thread& thread) {
  thread.waitKind = waitKindOf(vmThread);
  if (thread.waitKind == WaitKind::none) return;
  const bool isTimed =
      thread.waitKind == WaitKind::sleeping ||
      vmThread.publicFlags().anyBitsIn(ThreadFlags::J9_PUBLIC_FLAGS_THREAD_TIMED(jvm.context()));
  thread.state = thread.waitKind == WaitKind::monitorEnter ? ThreadState::blocked
                 : isTimed                                 ? ThreadState::timedWaiting
                                                           : ThreadState::waiting;
  if (thread.waitKind != WaitKind::sleeping)
    thread.waitObject = objectIn(jvm, vmThread.blockingEnterObject());
  // Damage to the object shows wherever its class is named.
  if (thread.waitKind == WaitKind::objectWait && thread.waitObject != 0)
    Diagnostics().attempt({}, [&] { readClassWait(jvm, thread); });
}

/// The VM does not record a C stack's bounds, but each call into Java leaves a structure on it.
AddressRange nativeStackOf(const J9VMThreadPointer& thread) {
  const Segment* segment =
      findByAddress(thread.memory().dump().segments, thread.entryLocalStorage().address());
  return segment == nullptr ? AddressRange() : segment->range;
}

void readVmThread(const Jvm& jvm, const J9VMThreadPointer& vmThread, Thread& thread) {
  thread.daemon =
      vmThread.privateFlags().anyBitsIn(ThreadFlags::J9_PRIVATE_FLAGS_DAEMON_THREAD(jvm.context()));
  if (const J9ThreadPointer osThread = vmThread.osThread(); !osThread.isNull()) {
    thread.nativeId = osThread.tid().value();
    thread.kind = kindOfThread(jvm.context(), osThread.address()).value_or(ThreadKind::java);
  }
  thread.nativeStack = nativeStackOf(vmThread);
  if (const auto continuation = mountedContinuation(vmThread)) {
    thread.object = objectIn(jvm, vmThread.carrierThreadObject().value_or(vmThread.threadObject()));
    thread.state = ThreadState::waiting;  // As Thread.getState() has it.
    thread.javaStack = topOf(*continuation).range;
  } else {
    // A virtual thread becomes the current one a little before it is mounted.
    const auto carrier = vmThread.carrierThreadObject();
    thread.object =
        objectIn(jvm, carrier && !carrier->isNull() ? *carrier : vmThread.threadObject());
    readRunState(jvm, vmThread, thread);
    thread.javaStack = topOf(vmThread).range;
  }
}

/// Against what the VM keeps twice. A thread that runs may be between the two stores.
void checkVmThread(const J9VMThreadPointer& vmThread, Thread& thread) {
  if (vmThread.omrVMThread()._os_thread().value_or(vmThread.osThread()) != vmThread.osThread()) {
    thread.nativeId = 0;
    throw CorruptData(thread.address, "it has lost its native thread");
  }
  const auto carrier = vmThread.carrierThreadObject();
  if (carrier && !carrier->isNull() && vmThread.threadObject().isNull() &&
      thread.waitKind != WaitKind::none)
    throw CorruptData(thread.address, "it has lost one of its references to its java.lang.Thread");
}

Thread readPlatformThread(const Jvm& jvm, const J9VMThreadPointer& vmThread, Diagnostics& damage) {
  Thread thread;
  thread.address = vmThread.address();
  const std::string subject = "the thread at " + hex(thread.address);
  thread.hasState = thread.hasIdentity =
      damage.attempt(subject, [&] { readVmThread(jvm, vmThread, thread); });
  if (thread.hasState) damage.attempt(subject, [&] { checkVmThread(vmThread, thread); });
  if (thread.object != 0)
    thread.hasIdentity = damage.attempt(subject, [&] { readThreadObject(jvm, thread); });
  if (thread.name.empty()) {
    damage.attempt(subject,
                   [&] { thread.name = utf8FromModified(vmThread.omrVMThread().threadName()); });
  }
  return thread;
}

}  // namespace

std::vector<Thread> readPlatformThreads(const Jvm& jvm, Diagnostics& damage) {
  std::vector<Thread> threads;
  damage.attempt("the list of threads stops early", [&] {
    forEachVmThread(javaVm(jvm), [&](openj9::J9VMThreadPointer each) {
      threads.push_back(readPlatformThread(jvm, J9VMThreadPointer::cast(each), damage));
    });
  });
  reconcileNativeIds(jvm.memory().dump(), threads, damage);
  return threads;
}

std::optional<Thread> readMountedThread(const Jvm& jvm, const Thread& carrier,
                                        Diagnostics& diagnostics) {
  std::optional<Thread> mounted;
  diagnostics.attempt("the virtual thread on \"" + carrier.name + "\"", [&] {
    const J9VMThreadPointer vmThread(jvm.context(), carrier.address);
    if (!mountedContinuation(vmThread)) return;
    Thread& thread = mounted.emplace();
    thread.address = thread.carrier = carrier.address;
    thread.isVirtual = true;
    thread.nativeId = carrier.nativeId;
    thread.nativeStack = carrier.nativeStack;
    thread.object = objectIn(jvm, vmThread.threadObject());
    thread.javaStack = topOf(vmThread).range;
    readRunState(jvm, vmThread, thread);
    readThreadObject(jvm, thread);
  });
  return mounted;
}

void readThreadObject(const Jvm& jvm, Thread& thread) {
  readThreadIdentity(ObjectReader(jvm), thread);
}

std::optional<J9VMContinuationPointer> mountedContinuation(const J9VMThreadPointer& thread) {
  const std::optional<J9VMContinuationPointer> continuation = thread.currentContinuation();
  return continuation && !continuation->isNull() ? continuation : std::nullopt;
}

}  // namespace jddr::openj9::stacks
