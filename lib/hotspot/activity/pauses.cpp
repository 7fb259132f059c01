#include "hotspot/activity/hotspot_activity.h"
#include "memory/probing.h"
#include "structures/hotspot/activity.h"
#include "structures/hotspot/java_threads.h"

namespace jddr::hotspot::activity {
namespace {

uint64_t stateOf(const Context& context, const Thread& thread) {
  return execution::JavaThreadPointer(context, thread.address)._thread_state().bits();
}

/// The "Executing VM operation: NAME" that no "done" has followed.
std::optional<Event> unfinishedOperation(const Context& context) {
  std::optional<Event> last;
  for (Event& event : readEvents(context)) {
    const std::string& text = event.message.unredacted();
    if (text.starts_with("Executing ") && text.find("VM operation: ") != std::string::npos &&
        (!last || event.seconds >= last->seconds))
      last = std::move(event);
  }
  return last && last->message.unredacted().ends_with(" done") ? std::nullopt : last;
}

std::string nameOfOperation(const Event& started) {
  const std::string& text = started.message.unredacted();
  const size_t start = text.find(": ") + 2;
  return text.substr(start, text.find(' ', start) - start);
}

// runtime/javaThread.hpp has _jni_active_critical just after this field, which vmStructs has. It
// counts only while it is small, and its thread is in native code.
bool isInCriticalRegion(const Context& context, const Thread& thread) {
  constexpr uint32_t kMaxNesting = 1000;
  const auto before = JavaThreadPointer(context, thread.address)._is_method_handle_returnEA();
  const uint32_t count = before ? probeInt(context.memory(), before->address() + 4) : 0;
  return count > 0 && count < kMaxNesting &&
         stateOf(context, thread) == ThreadStates::inNative(context);
}

/// Java code has asked the VM for something, and the thread waits in there.
bool isStalledInVm(const Context& context, const Thread& thread) {
  return thread.state == ThreadState::runnable && thread.waitKind == WaitKind::none &&
         thread.name != "Reference Handler" &&
         stateOf(context, thread) == execution::JavaThreadState::blocked(context) &&
         execution::JavaThreadPointer(context, thread.address)._anchor()._last_Java_sp() != 0;
}

/// Only C2 leaves the poll for a safepoint out of a loop.
bool pollsSoon(const Jvm& jvm, const Thread& thread) {
  constexpr int kOptimizingTier = 4;
  if (stateOf(jvm.context(), thread) != execution::JavaThreadState::inJava(jvm.context()))
    return false;
  Diagnostics reportedWithItsStack;
  const std::vector<Frame> frames = jvm.threads().frames(thread, reportedWithItsStack);
  return !frames.empty() && (frames[0].type == FrameType::interpreted ||
                             frames[0].tier.value_or(kOptimizingTier) < kOptimizingTier);
}

}  // namespace

Safepoint readSafepoint(const Jvm& jvm, const VmSymbols& symbols) {
  using enum Safepoint::State;
  const Context& context = jvm.context();
  if (context.lostItsVariables)
    throw Unanswerable("their state was among the variables that the dump lacks");
  const auto state = symbols.valueOf({"SafepointSynchronize::_state"});
  if (state == 0 || jvm.info().starting) return {};
  Safepoint found;
  if (const auto started = unfinishedOperation(context)) {
    found.operation = nameOfOperation(*started);
    if (const auto now = readSampledUptime(context))
      found.seconds = std::max(*now - started->seconds, 0.0);
  } else if (const auto operation = symbols.valueOf({"VMThread::_cur_vm_operation"})) {
    found.operation = symbols.classOf(*operation);
    if (found.operation.starts_with("VM_")) found.operation.erase(0, 3);
  }
  // With no symbols, an operation that is no handshake is taken to need a safepoint.
  if (!state && (found.operation.empty() || found.operation.starts_with("Handshake"))) return {};
  // JDK 8 leaves a thread that has already stopped marked as in the VM.
  for (const uint64_t running :
       {execution::JavaThreadState::inJava(context), ThreadStates::inVm(context)}) {
    for (const Thread& thread : jvm.threads().all())
      if (stateOf(context, thread) == running) found.stillRunning.push_back(thread.address);
    if (!found.stillRunning.empty()) break;
  }
  found.state = (state ? *state == 1 : !found.stillRunning.empty()) ? stopping : stopped;
  if (found.state == stopped) found.stillRunning.clear();
  if (!found.seconds && found.state == stopping && !found.stillRunning.empty() &&
      std::ranges::all_of(jvm.threads().all(), [&](const Thread& thread) {
        return std::ranges::count(found.stillRunning, thread.address) == 0 ||
               pollsSoon(jvm, thread);
      }))
    found.seconds = 0;
  return found;
}

GcLocker readGcLocker(const Jvm& jvm, const VmSymbols& symbols) {
  GcLocker found;
  for (const Thread& thread : jvm.threads().all()) {
    if (isInCriticalRegion(jvm.context(), thread)) found.holders.push_back(thread.address);
    if (isStalledInVm(jvm.context(), thread)) found.stalled.push_back(thread.address);
  }
  if (found.holders.empty() || found.stalled.empty()) return {};
  const auto isWanted = symbols.valueOf(
      {"GCLocker::_is_gc_request_pending", "GCLocker::_needs_gc", "GC_locker::_needs_gc"});
  if (isWanted == 0) return {};
  jvm.context().noteRecognised("a thread's count of JNI critical regions");
  return found;
}

}  // namespace jddr::hotspot::activity
