#include "hotspot/stacks/thread_objects.h"

#include <fmt/format.h>

#include "hotspot/classes/metadata.h"
#include "hotspot/java_threads.h"
#include "hotspot/locks/object_monitors.h"
#include "hotspot/stacks/frame_values.h"
#include "hotspot/stacks/stack_walker.h"
#include "jvm/heap_walk.h"
#include "structures/hotspot/java_threads.h"
#include "structures/hotspot/methods.h"

namespace jddr::hotspot::execution {
namespace {

constexpr std::string_view kVirtualThreadClass = "java.lang.VirtualThread";
constexpr uint64_t kMaxThreadNameCharacters = 4096;

// The bits of threadStatus are those of JVMTI's thread state.
constexpr int64_t kStatusTerminated = 0x2, kStatusUntimed = 0x10, kStatusTimed = 0x20;
constexpr int64_t kStatusSleeping = 0x40, kStatusInWait = 0x100, kStatusParked = 0x200;
constexpr int64_t kStatusBlocked = 0x400;

void applyStatus(int64_t status, Thread& thread) {
  if (status == 0) thread.state = ThreadState::unstarted;
  if ((status & kStatusTerminated) != 0) thread.state = ThreadState::terminated;
  if ((status & kStatusUntimed) != 0) thread.state = ThreadState::waiting;
  if ((status & kStatusTimed) != 0) thread.state = ThreadState::timedWaiting;
  if ((status & kStatusBlocked) != 0) thread.state = ThreadState::blocked;
  if ((status & kStatusSleeping) != 0) thread.waitKind = WaitKind::sleeping;
  if ((status & kStatusInWait) != 0) thread.waitKind = WaitKind::objectWait;
  if ((status & kStatusParked) != 0) thread.waitKind = WaitKind::parked;
  if ((status & kStatusBlocked) != 0) thread.waitKind = WaitKind::monitorEnter;
}

/// A field of java.lang.Thread itself, which a subclass's field of that name must not hide.
JavaValue threadField(const Runtime& runtime, Address object, std::string_view name) {
  const Class* klass = runtime.threadClass;
  if (klass == nullptr) throw CorruptData(object, "the class java.lang.Thread is missing");
  if (const Field* field = runtime.classes.instanceField(*klass, name))
    return runtime.reader.read(object, *field);
  // JDK 19 moved what a virtual thread does not need to a holder.
  const Field* holderField = runtime.classes.instanceField(*klass, "holder");
  const Address holder = holderField ? runtime.reader.read(object, *holderField).address() : 0;
  if (holder == 0) return {};
  return runtime.reader.field(runtime.reader.at(holder), name).value_or(JavaValue());
}

void readIdentity(const Runtime& runtime, Thread& thread) {
  thread.javaId = threadField(runtime, thread.object, "tid").integer();
  if (const Address name = threadField(runtime, thread.object, "name").address())
    thread.name = runtime.reader.text(runtime.reader.at(name), kMaxThreadNameCharacters);
}

bool wantsMonitor(const Thread& thread) {
  return thread.waitKind == WaitKind::monitorEnter || thread.waitKind == WaitKind::objectWait;
}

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
  } else if (wantsMonitor(thread)) {
    Diagnostics reportedWithItsFrames;
    thread.waitObject = monitorAtTop(runtime, walkThread(runtime, thread, reportedWithItsFrames));
  } else if (thread.waitKind == WaitKind::parked) {
    thread.waitObject = threadField(runtime, thread.object, "parkBlocker").address();
  }
}

void readPlatformThread(const Runtime& runtime, Thread& thread) {
  const JavaThreadPointer javaThread(runtime.context, thread.address);
  const Address base = javaThread._stack_base().address();
  thread.nativeStack = thread.javaStack = {base - javaThread._stack_size().value(), base};
  if (!javaThread._osthread().isNull())
    thread.nativeId = javaThread._osthread()._thread_id().value();
  const Address slot = oopSlot(javaThread, JavaThreadPointer::_threadObjNames());
  thread.object = slot == 0 ? 0 : runtime.objectIn(slot);
  if (thread.object == 0) return;  // It is attaching, or the VM is starting.
  readIdentity(runtime, thread);
  thread.daemon = threadField(runtime, thread.object, "daemon").integer() != 0;
  thread.priority = static_cast<int>(threadField(runtime, thread.object, "priority").integer());
  applyStatus(threadField(runtime, thread.object, "threadStatus").integer(), thread);
  readWait(runtime, javaThread, thread);
}

/// The numbers of a virtual thread's states change between updates, so they are read by name.
std::unordered_map<int64_t, int64_t> statusByVirtualState(const Runtime& runtime) {
  constexpr std::pair<std::string_view, int64_t> kStatuses[] = {
      {"NEW", 0},
      {"TERMINATED", kStatusTerminated},
      {"PARKED", kStatusParked | kStatusUntimed},
      {"PINNED", kStatusParked | kStatusUntimed},
      {"TIMED_PARKED", kStatusParked | kStatusTimed},
      {"TIMED_PINNED", kStatusParked | kStatusTimed},
      {"BLOCKING", kStatusBlocked},
      {"BLOCKED", kStatusBlocked},
      {"WAIT", kStatusInWait | kStatusUntimed},
      {"TIMED_WAIT", kStatusInWait | kStatusTimed}};
  std::unordered_map<int64_t, int64_t> statuses;
  for (const auto& [name, status] : kStatuses) {
    if (const auto state = runtime.reader.staticField(kVirtualThreadClass, name))
      statuses[state->integer()] = status;
  }
  return statuses;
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

void mount(const Thread& carrier, Thread& thread) {
  thread.address = thread.carrier = carrier.address;
  thread.nativeId = carrier.nativeId;
  thread.nativeStack = thread.javaStack = carrier.javaStack;
  if (thread.state != ThreadState::runnable) return;
  thread.state = carrier.state;
  thread.waitKind = carrier.waitKind;
  thread.waitObject = carrier.waitObject;
}

}  // namespace

std::vector<Thread> readPlatformThreads(const Runtime& runtime, Diagnostics& damage) {
  std::vector<Thread> threads;
  for (const auto& javaThread : javaThreads(runtime.context, damage)) {
    Thread& thread = threads.emplace_back();
    thread.address = javaThread.address();
    thread.name = fmt::format("<thread {:#x}>", thread.address);
    damage.attempt(fmt::format("the thread at {:#x}", thread.address),
                   [&] { readPlatformThread(runtime, thread); });
    if (thread.javaStack.end == 0 && !runtime.memory.has(thread.address)) threads.pop_back();
  }
  return threads;
}

bool usesContinuations(const Runtime& runtime) {
  const Class* klass = runtime.classes.find("jdk.internal.vm.Continuation");
  return klass != nullptr && InstanceKlassPointer(runtime.context, klass->address)._init_state() >
                                 InstanceKlassPointer::linked(runtime.context);
}

void forEachInstance(const Runtime& runtime, std::string_view className, Work& work,
                     const std::function<void(const Object&)>& visit) {
  const Class* klass = runtime.classes.find(className);
  if (klass == nullptr) return;
  std::vector<bool> wanted(runtime.classes.all().size());
  wanted[klass->index] = true;
  std::vector<Object> found;
  forEachObject(runtime.jvm, work, wanted, [&](const HeapObject& object) {
    found.push_back({object.address, klass, object.bytes});
    return true;
  });
  for (const Object& object : found) work.diagnostics.attempt(className, [&] { visit(object); });
}

std::vector<Thread> readVirtualThreads(const Runtime& runtime, const std::vector<Thread>& platform,
                                       Work& work) {
  constexpr int64_t kSuspended = 1 << 8;
  if (!usesContinuations(runtime)) return {};
  const auto statuses = statusByVirtualState(runtime);
  const auto carriers = carriersByVirtualThread(runtime, platform);
  std::vector<Thread> threads;
  forEachInstance(runtime, kVirtualThreadClass, work, [&](const Object& object) {
    Thread thread{.daemon = true, .priority = 5, .object = object.address, .isVirtual = true};
    const int64_t state = runtime.reader.field(object, "state").value_or(JavaValue()).integer();
    if (const auto status = statuses.find(state & ~kSuspended); status != statuses.end())
      applyStatus(status->second, thread);
    if (thread.state == ThreadState::unstarted || thread.state == ThreadState::terminated) return;
    readIdentity(runtime, thread);
    thread.address = runtime.reader.field(object, "cont").value_or(JavaValue()).address();
    if (thread.waitKind == WaitKind::parked)
      thread.waitObject = threadField(runtime, thread.object, "parkBlocker").address();
    if (const auto carrier = carriers.find(object.address); carrier != carriers.end()) {
      mount(*carrier->second, thread);
    } else if (wantsMonitor(thread)) {
      thread.waitObject = monitorAtTop(runtime, walkUnmounted(runtime, thread, work.diagnostics));
    }
    threads.push_back(std::move(thread));
  });
  std::ranges::sort(threads, {}, &Thread::javaId);
  return threads;
}

}  // namespace jddr::hotspot::execution
