#include "analysis/threads/incident.h"

#include "analysis/threads/thread_set.h"
#include "base/text.h"
#include "dump/faults.h"

namespace jddr {
namespace {

/// `kill -ABRT` and `kill -QUIT` are how a dump is asked for.
bool asksForDump(const Fault& fault) {
  return fault.code == "SI_USER" && (fault.signal == "SIGABRT" || fault.signal == "SIGQUIT");
}

DumpCause causeInDumpFile(const AddressSpace& memory) {
  std::optional<Fault> fault = memory.dump().fault;
  if (!fault) return {};
  // A handler that gives up ends the process with a signal of its own.
  if (const NativeThread* thread = findNativeThread(memory.dump(), fault->threadId))
    fault = findFaultsOn(memory, *thread).front();
  return {.kind = DumpCause::Kind::crash, .nativeThreadId = fault->threadId, .fault = fault};
}

void findGuiltyThread(const Jvm& jvm, const Activity& activity, Incident& incident, Work& work,
                      Diagnostics& ofFrames) {
  const uint64_t id = incident.cause.nativeThreadId;
  const ThreadSet platform(jvm, false, work);
  if (const Address object = incident.cause.threadObject) {
    const ThreadSet all(jvm, platform.byObject(object) == nullptr, work);
    if (const Thread* thread = all.byObject(object)) incident.thread = *thread;
    if (incident.thread) incident.frames = jvm.threads().frames(*incident.thread, ofFrames);
    return;
  }
  const Thread* thread = platform.runningOn(id);
  if (thread == nullptr) {
    for (Thread& own : activity.ownThreads())
      if (own.nativeId == id) incident.thread = std::move(own);
    return;
  }
  incident.thread = *thread;
  Diagnostics unreadable;
  if (classNameAt(jvm, thread->object, unreadable) == kCarrierThreadClass)
    incident.thread = *ThreadSet(jvm, true, work).runningOn(id);
  incident.frames = jvm.threads().frames(*incident.thread, ofFrames);
  incident.compiling = activity.compilationOn(*thread);
}

void readPause(const Jvm& jvm, const Activity& activity, Incident& incident) {
  incident.safepoint = activity.safepoint();
  for (const Thread& thread : jvm.threads().all())
    if (std::ranges::count(incident.safepoint.stillRunning, thread.address) != 0)
      incident.unstoppedThreads.push_back(thread.name);
}

}  // namespace

Incident findIncident(const AddressSpace& memory, const Jvm* jvm, const Unwinder& unwinder,
                      Work& work) {
  Incident incident;
  DumpCause& cause = incident.cause;
  const std::unique_ptr<Activity> activity = jvm != nullptr ? jvm->activity(unwinder) : nullptr;
  const bool vmKnows =
      activity &&
      attemptPart(work.diagnostics,
                  "the VM's record of the dump's cause, so the signal may mislead", [&] {
                    incident.vmWasStarting = jvm->info().starting;
                    cause = activity->dumpCause(work.diagnostics);
                  });
  if (!vmKnows) cause = causeInDumpFile(memory);
  if (cause.fault && asksForDump(*cause.fault))
    cause = {.message = DumpText::plain("kill sent " + cause.fault->signal)};
  if (cause.kind == DumpCause::Kind::requested) return incident;
  if (cause.nativeThreadId == 0 && cause.fault) cause.nativeThreadId = cause.fault->threadId;

  Diagnostics guiltyThread;
  if (vmKnows && !incident.vmWasStarting) {
    attemptPart(guiltyThread, "the guilty thread",
                [&] { findGuiltyThread(*jvm, *activity, incident, work, guiltyThread); });
    work.diagnostics.merge(guiltyThread);
    if (incident.isCrash())
      attemptPart(work.diagnostics, "the VM's pauses",
                  [&] { readPause(*jvm, *activity, incident); });
  }
  if (!incident.isCrash()) return incident;
  if (vmKnows && jvm->memory().dump().isLog()) {
    incident.nativeFrames = activity->loggedFrames(cause.nativeThreadId);
    explainLoggedCrash(jvm->memory(), incident);
    return incident;
  }
  const bool hasVm = std::ranges::any_of(
      memory.modules(), [](const Module& each) { return each.name() == "libjvm.so"; });
  incident.isUncertain = memory.dump().truncated && hasVm && (!vmKnows || !guiltyThread.complete());
  explainCrash(memory, unwinder, incident);
  if (incident.thread && incident.thread->object != 0 && !incident.nativeFrames.empty())
    addNativeCallers(*jvm, unwinder, *incident.thread, incident.nativeFrames);
  return incident;
}

void addNativeCallers(const Jvm& jvm, const Unwinder& unwinder, const Thread& thread,
                      std::vector<NativeFrame>& frames) {
  size_t next = 0;
  for (const NativeEntry& entry : jvm.threads().nativeEntries(thread)) {
    // OpenJ9's compiled code runs on the Java stack, which may lie anywhere.
    while (next < frames.size() &&
           (frames[next].sp < entry.sp ||
            (thread.javaStack != thread.nativeStack && frames[next].module.empty())))
      ++next;
    if (entry.caller) {
      frames.resize(next);  // What the unwinder has from here on, it has only guessed.
      std::ranges::move(unwinder.unwind(*entry.caller, true), std::back_inserter(frames));
    } else if (next > 1 && next < frames.size() && frames[next].sp > entry.sp) {
      --next;  // The place is inside the caller's frame.
    }
    for (NativeFrame& frame : std::span(frames).subspan(next)) frame.javaFrames = entry.frames;
  }
}

std::string describeFault(const Fault& fault) {
  return fault.signal + (fault.code.empty() ? "" : " (" + fault.code + ")") +
         (fault.address ? " at " + hex(*fault.address) : "");
}

}  // namespace jddr
