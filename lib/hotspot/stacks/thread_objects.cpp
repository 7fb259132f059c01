#include <fmt/format.h>

#include "hotspot/classes/metadata.h"
#include "hotspot/java_threads.h"
#include "hotspot/stacks/frame_values.h"
#include "hotspot/stacks/hotspot_threads.h"
#include "jdk/object_reader.h"
#include "jdk/thread_object.h"
#include "jvm/native_ids.h"
#include "structures/hotspot/java_threads.h"
#include "structures/hotspot/methods.h"

namespace jddr::hotspot::execution {
namespace {

/// The object of the Object.wait() or the monitorenter at the top of the stack.
Address monitorAtTop(const Runtime& runtime, const Stack& stack) {
  if (stack.activations.empty()) return 0;
  const Activation& top = stack.activations.front();
  const FrameValues values(runtime, stack);
  if (top.method->isNative() && top.method->name.starts_with("wait")) return values.receiverOf(top);
  const std::vector<Address> locked = values.lockedBy(top);
  return locked.empty() ? 0 : locked.back();
}

void readWait(const Runtime& runtime, const JavaThreadPointer& javaThread, Thread& thread) {
  if (const auto pending = javaThread._current_pending_monitor(); !pending.isNull()) {
    thread.waitKind = WaitKind::monitorEnter;
    thread.waitObject = objectOfMonitor(runtime, pending.address());
  } else if (const auto awaited = javaThread._current_waiting_monitor(); !awaited.isNull()) {
    if (thread.waitKind != WaitKind::monitorEnter) thread.waitKind = WaitKind::objectWait;
    thread.waitObject = objectOfMonitor(runtime, awaited.address());
  }
  if (thread.awaitsMonitor() && thread.waitObject == 0) {
    Diagnostics reportedWithItsFrames;
    thread.waitObject = monitorAtTop(runtime, walkThread(runtime, thread, reportedWithItsFrames));
  }
}

void readJavaThread(const Runtime& runtime, Thread& thread) {
  const JavaThreadPointer javaThread(runtime.context, thread.address);
  const auto base = javaThread._stack_base();
  thread.nativeStack =
      thread.javaStack = {base.subOffset(javaThread._stack_size()).address(), base.address()};
  if (!javaThread._osthread().isNull())
    thread.nativeId = javaThread._osthread()._thread_id().value();
  const Address slot = oopSlot(javaThread, JavaThreadPointer::_threadObjNames());
  thread.object = slot == 0 ? 0 : runtime.objectIn(slot);
}

/// Only the first thread of a VM that is starting runs Java code before it has an object.
void checkThreadObjects(const Runtime& runtime, std::vector<Thread>& threads, Diagnostics& damage) {
  if (std::ranges::none_of(threads, &Thread::object)) return;
  for (Thread& thread : threads) {
    if (thread.object != 0 || !thread.hasState) continue;
    thread.hasState = thread.hasIdentity = damage.attempt(thread.name, [&] {
      if (JavaThreadPointer(runtime.context, thread.address)._anchor()._last_Java_sp() != 0)
        throw CorruptData(thread.address, "it has Java frames, but has lost its java.lang.Thread");
    });
  }
}

std::unordered_map<Address, const Thread*> carriersByVirtualThread(
    const Runtime& runtime, const std::vector<Thread>& platform) {
  std::unordered_map<Address, const Thread*> carriers;
  for (const Thread& thread : platform) {
    const auto handle = JavaThreadPointer(runtime.context, thread.address)._vthread();
    if (handle && !handle->isNull()) carriers[runtime.objectIn(handle->address())] = &thread;
  }
  return carriers;
}

bool isCompilerName(std::string_view name) {
  return name.starts_with("C1 CompilerThread") || name.starts_with("C2 CompilerThread") ||
         (name.starts_with("JVMCI") && name.find(" CompilerThread") != std::string_view::npos);
}

void mount(const Thread& carrier, Thread& thread) {
  thread.address = thread.carrier = carrier.address;
  thread.nativeId = carrier.nativeId;
  thread.nativeStack = thread.javaStack = carrier.javaStack;
  if (thread.state != ThreadState::runnable) return;
  thread.state = carrier.state;
  thread.waitKind = carrier.waitKind;
  thread.waitObject = carrier.waitObject;
  thread.awaitedClass = carrier.awaitedClass;
  thread.initializer = carrier.initializer;
}

}  // namespace

std::vector<Thread> readPlatformThreads(const Runtime& runtime, Diagnostics& damage) {
  std::vector<Thread> threads;
  for (const auto& javaThread : javaThreads(runtime.context, damage)) {
    Thread& thread = threads.emplace_back();
    thread.address = javaThread.address();
    thread.name = fmt::format("<thread {:#x}>", thread.address);
    const std::string subject = fmt::format("the thread at {:#x}", thread.address);
    thread.hasState = thread.hasIdentity =
        damage.attempt(subject, [&] { readJavaThread(runtime, thread); });
    if (thread.object != 0) {  // Or it is attaching, or the VM is starting.
      thread.hasIdentity =
          damage.attempt(subject, [&] { readThreadIdentity(runtime.reader, thread); });
      thread.hasState = false;
      damage.attempt("the state of " + subject, [&] {
        readThreadStatus(runtime.reader, thread);
        thread.hasState = true;
        readWait(runtime, {runtime.context, thread.address}, thread);
      });
    }
    if (thread.javaStack.end == 0 && !runtime.memory.has(thread.address)) threads.pop_back();
  }
  checkThreadObjects(runtime, threads, damage);
  reconcileNativeIds(runtime.memory.dump(), threads, damage);
  for (Thread& thread : threads)
    if (isCompilerName(thread.name)) thread.kind = ThreadKind::compiler;
  damage.attempt("the threads that wait for a class", [&] { readClassWaits(runtime, threads); });
  return threads;
}

bool usesContinuations(const Runtime& runtime) {
  const Class* klass = findJdkClass(runtime.classes, kContinuationClass);
  return klass != nullptr && InstanceKlassPointer(runtime.context, klass->address)._init_state() >
                                 InstanceKlassPointer::linked(runtime.context);
}

void forEachInstance(const Runtime& runtime, std::string_view className, Work& work,
                     const std::function<void(const Object&)>& visit) {
  forEachJdkInstance(runtime.jvm, className, work, visit);
}

std::vector<Thread> readVirtualThreads(const Runtime& runtime, const std::vector<Thread>& platform,
                                       Work& work) {
  if (!usesContinuations(runtime)) return {};
  const VirtualThreadStates states(runtime.jvm);
  const auto carriers = carriersByVirtualThread(runtime, platform);
  std::vector<Thread> threads;
  forEachInstance(runtime, kVirtualThreadClass, work, [&](const Object& object) {
    Thread thread{.object = object.address, .isVirtual = true};
    if (!states.read(thread)) return;
    readThreadIdentity(runtime.reader, thread);
    thread.address = continuationOf(runtime.reader, object.address).value_or(Object()).address;
    if (const auto carrier = carriers.find(object.address); carrier != carriers.end()) {
      mount(*carrier->second, thread);
    } else if (thread.awaitsMonitor()) {
      thread.waitObject = monitorAtTop(runtime, walkUnmounted(runtime, thread, work.diagnostics));
    }
    threads.push_back(std::move(thread));
  });
  std::ranges::sort(threads, {}, &Thread::javaId);
  return threads;
}

}  // namespace jddr::hotspot::execution
