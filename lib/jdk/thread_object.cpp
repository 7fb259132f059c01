#include "jdk/thread_object.h"

#include <fmt/format.h>

namespace jddr {
namespace {

constexpr std::string_view kThreadClass = "java.lang.Thread";
constexpr JavaField kThreadName{kThreadClass, "name"}, kThreadId{kThreadClass, "tid"};
constexpr JavaField kParkBlocker{kThreadClass, "parkBlocker"};
constexpr JavaField kVirtualState{kVirtualThreadClass, "state"};
constexpr JavaField kVirtualContinuation{kVirtualThreadClass, "cont"};
// JDK 19 moved what a virtual thread does not need, which are the next three, to a holder.
constexpr JavaField kHolderOrPriority{kThreadClass, "holder", "priority"};
constexpr JavaField kPriority{{}, "priority"}, kThreadStatus{{}, "threadStatus"};
constexpr JavaField kDaemon{{}, "daemon", "isDaemon"};

// The bits of threadStatus are those of JVMTI's thread state.
constexpr int64_t kStatusAlive = 0x1, kStatusTerminated = 0x2, kStatusUntimed = 0x10;
constexpr int64_t kStatusTimed = 0x20, kStatusSleeping = 0x40, kStatusInWait = 0x100;
constexpr int64_t kStatusParked = 0x200, kStatusBlocked = 0x400;

/// No release has them all. A state that none of them names is reported.
constexpr std::pair<std::string_view, int64_t> kVirtualStates[] = {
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
constexpr std::string_view kRunnableVirtualStates[] = {
    "STARTED",  "RUNNABLE", "RUNNING",   "PARKING", "TIMED_PARKING", "UNPARKED",
    "YIELDING", "YIELDED",  "UNBLOCKED", "WAITING", "TIMED_WAITING"};

void applyStatus(const ObjectReader& reader, const Object& object, int64_t status, Thread& thread) {
  if (status == 0) thread.state = ThreadState::unstarted;
  if ((status & kStatusTerminated) != 0) thread.state = ThreadState::terminated;
  if ((status & kStatusUntimed) != 0) thread.state = ThreadState::waiting;
  if ((status & kStatusTimed) != 0) thread.state = ThreadState::timedWaiting;
  if ((status & kStatusBlocked) != 0) thread.state = ThreadState::blocked;
  if ((status & kStatusSleeping) != 0) thread.waitKind = WaitKind::sleeping;
  if ((status & kStatusInWait) != 0) thread.waitKind = WaitKind::objectWait;
  if ((status & kStatusParked) != 0) thread.waitKind = WaitKind::parked;
  if ((status & kStatusBlocked) != 0) thread.waitKind = WaitKind::monitorEnter;
  if (thread.waitKind == WaitKind::parked)
    thread.waitObject = reader.get(object, kParkBlocker).address();
}

/// The holder, or the thread as a plain java.lang.Thread. Nothing before its constructor has run.
std::optional<Object> holderOf(const ObjectReader& reader, const Object& thread) {
  const Field& field = fieldOf(reader.classes(), *thread.klass, kHolderOrPriority);
  if (field.name == kPriority.name) return Object{thread.address, field.declarer};
  return reader.follow(thread, kHolderOrPriority);
}

}  // namespace

std::string threadNameAt(const ObjectReader& reader, Address object) {
  constexpr uint64_t kMaxCharacters = 4096;
  const auto name = reader.follow(reader.at(object), kThreadName);
  if (!name) return {};
  const std::string text = reader.text(*name, kMaxCharacters).unredacted();
  const uint64_t length = text.size() < kMaxCharacters ? 0 : reader.textLength(*name);
  return length <= kMaxCharacters ? text : fmt::format("{}... ({} characters)", text, length);
}

void readThreadIdentity(const ObjectReader& reader, Thread& thread) {
  constexpr int kNormalPriority = 5;
  const Object object = reader.at(thread.object);
  if (std::string name = threadNameAt(reader, thread.object); !name.empty() || thread.isVirtual)
    thread.name = std::move(name);
  thread.javaId = reader.get(object, kThreadId).integer();
  if (thread.isVirtual) {
    thread.daemon = true;
    thread.priority = kNormalPriority;
  } else if (const auto holder = holderOf(reader, object)) {
    thread.priority = static_cast<int>(reader.get(*holder, kPriority).integer());
    thread.daemon = reader.get(*holder, kDaemon).bits != 0;
  }
}

void readThreadStatus(const ObjectReader& reader, Thread& thread) {
  const Object object = reader.at(thread.object);
  const auto holder = holderOf(reader, object);
  applyStatus(reader, object, holder ? reader.get(*holder, kThreadStatus).integer() : 0, thread);
}

bool hasEnded(const ObjectReader& reader, Address thread) {
  constexpr JavaField kVmThread{kThreadClass, "eetop", "threadRef"};
  return reader.get(reader.at(thread), kVmThread).bits == 0;
}

Address joinBlockerOf(const ObjectReader& reader, Address virtualThread) {
  constexpr JavaField kTermination{kVirtualThreadClass, "termination"}, kLatchSync{{}, "sync"};
  const Object thread = reader.at(virtualThread);
  // One that is bound to a platform thread is joined as that is.
  if (!thread.klass->extends(kVirtualThreadClass)) return 0;
  const auto latch = reader.follow(thread, kTermination);
  return latch ? reader.get(*latch, kLatchSync).address() : 0;
}

std::optional<Object> continuationOf(const ObjectReader& reader, Address virtualThread) {
  return reader.follow(reader.at(virtualThread), kVirtualContinuation);
}

VirtualThreadStates::VirtualThreadStates(const Jvm& jvm) : reader_(jvm) {
  const auto add = [&](std::string_view name, int64_t status) {
    const auto value = reader_.getStatic(OptionalJavaField{{kVirtualThreadClass, name}});
    if (!value) return absent_.push_back(name);
    if (name == "SUSPENDED") suspended_ = value->integer();
    statuses_[value->integer()] = status;
  };
  for (const auto& [name, status] : kVirtualStates) add(name, status);
  for (const std::string_view name : kRunnableVirtualStates) add(name, kStatusAlive);
  add("SUSPENDED", kStatusAlive);
}

bool VirtualThreadStates::read(Thread& thread) const {
  const Object object = reader_.at(thread.object);
  const int64_t state = reader_.get(object, kVirtualState).integer();
  const auto status = statuses_.find(state & ~suspended_);
  if (status == statuses_.end()) {
    throw CorruptData(object.klass->address, "its state, {}, is unknown; the class has no field {}",
                      state, fmt::join(absent_, ", "));
  }
  applyStatus(reader_, object, status->second, thread);
  return thread.state != ThreadState::unstarted && thread.state != ThreadState::terminated;
}

}  // namespace jddr
