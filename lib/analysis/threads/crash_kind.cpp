#include <array>

#include "analysis/threads/incident.h"
#include "dump/faults.h"
#include "native/c_runtime.h"

namespace jddr {
namespace {

// The kernel cannot deliver a signal on a stack that is full, and then raises one with no address.
bool overflowsStack(const AddressSpace& memory, const Fault& fault) {
  constexpr uint64_t kProbedBytes = 128 << 10, kSignalFrameBytes = 16 << 10,
                     kMaxFrameBytes = 1 << 20;
  if (fault.signal == "EXCEPTION_STACK_OVERFLOW") return true;
  if (fault.signal != "SIGSEGV" || !fault.registers || fault.address == fault.registers->pc)
    return false;
  const Address sp = fault.registers->sp;
  if (sp < kProbedBytes) return false;  // No stack lies so low.
  const std::vector<Segment>& segments = memory.dump().segments;
  const auto stack = std::ranges::find_if(
      segments, [&](const Segment& each) { return each.writable && each.range.end > sp; });
  if (stack == segments.end() || stack->range.start > sp + kMaxFrameBytes) return false;
  if (!fault.address)
    return fault.code == "SI_KERNEL" && sp < stack->range.start + kSignalFrameBytes;
  // HotSpot opens its guard pages for the error's report, so the address may be writable by now.
  return sp < stack->range.start + kProbedBytes && *fault.address + kProbedBytes >= sp &&
         *fault.address < std::max(sp + kSignalFrameBytes, stack->range.start) &&
         *fault.address < stack->range.end;
}

bool isSentByItself(const Dump& dump, const Fault& fault) {
  return fault.sender && dump.processId != 0
             ? fault.sender->pid == dump.processId || fault.code == "SI_TKILL"
             : fault.code != "SI_USER" && fault.code != "SI_QUEUE";
}

CrashKind kindOfSignal(const AddressSpace& memory, const Fault& fault) {
  if (fault.signal == "SIGABRT" && isSentByItself(memory.dump(), fault)) return CrashKind::abort;
  if (fault.wasSent()) return CrashKind::sentSignal;
  if (fault.signal.starts_with("STATUS_") || fault.signal == "EXCEPTION_UNCAUGHT_CXX_EXCEPTION")
    return CrashKind::abort;
  if (overflowsStack(memory, fault)) return CrashKind::stackOverflow;
  return isFaultSignal(fault.signal) ? CrashKind::fault : CrashKind::unknown;
}

bool isReporter(const NativeFrame& frame) {
  return frame.function == "VMError::report_and_die" || frame.module.starts_with("libj9trc");
}

/// The frames that gave up with no signal. Each fault in the error's reporter adds to their stack,
/// which is read from the first of those, and from where the reporter began.
std::vector<NativeFrame> framesThatGaveUp(const Unwinder& unwinder, const NativeThread& thread,
                                          std::vector<Fault>& faults) {
  std::vector<Registers> starts;
  for (const Fault& fault : faults)
    if (fault.registers) starts.push_back(*fault.registers);
  if (thread.registers) starts.push_back(*thread.registers);
  for (const Registers& start : starts) {
    std::vector<NativeFrame> frames = unwinder.unwind(start);
    const auto reporter = std::find_if(frames.rbegin(), frames.rend(), isReporter);
    if (reporter == frames.rend()) continue;
    // A signal that came before it was being handled in the normal way.
    std::erase_if(
        faults, [&](const Fault& each) { return each.registers && each.registers->sp > start.sp; });
    frames.erase(frames.begin(), reporter.base() - 1);
    return frames;
  }
  return starts.empty() ? std::vector<NativeFrame>() : unwinder.unwind(starts.front());
}

void addLaterError(const AddressSpace& memory, const Unwinder& unwinder, const Fault& fault,
                   Incident& incident) {
  LaterError& later = incident.later.emplace_back(LaterError{kindOfSignal(memory, fault), fault});
  if (fault.registers && memory.moduleAt(fault.registers->pc) != nullptr)
    later.place = stableNameOf(unwinder.describe(fault.registers->pc));
}

/// A thread that fails second waits in the reporter for the first to end the process.
void addOtherThreadsErrors(const AddressSpace& memory, const Unwinder& unwinder,
                           Incident& incident) {
  for (const NativeThread& thread : memory.dump().threads) {
    if (thread.id == incident.cause.nativeThreadId || !thread.registers) continue;
    const std::vector<Fault> faults = findFaultsOn(memory, thread);
    if (!faults.empty() && isFaultSignal(faults.front().signal) &&
        std::ranges::any_of(unwinder.unwind(*thread.registers), isReporter))
      addLaterError(memory, unwinder, faults.front(), incident);
  }
}

bool isStackLost(const AddressSpace& memory, const std::optional<Registers>& registers) {
  const Segment* stack = registers ? findByAddress(memory.dump().segments, registers->sp) : nullptr;
  return stack != nullptr && stack->cutBytes != 0;
}

/// The VM's own record of its error is gone, but its reporter is on the stack beneath every signal.
bool isInReporter(const Unwinder& unwinder, const DumpCause& cause) {
  return cause.crashKind == CrashKind::unknown && cause.fault && cause.fault->registers &&
         std::ranges::any_of(unwinder.unwind(*cause.fault->registers), isReporter);
}

}  // namespace

void explainCrash(const AddressSpace& memory, const Unwinder& unwinder, Incident& incident) {
  DumpCause& cause = incident.cause;
  const NativeThread* thread = findNativeThread(memory.dump(), cause.nativeThreadId);
  std::vector<Fault> faults =
      thread != nullptr ? findFaultsOn(memory, *thread) : std::vector<Fault>();
  incident.isUncertain =
      incident.isUncertain || (cause.fault && isStackLost(memory, cause.fault->registers));
  if (memory.dump().truncated && isInReporter(unwinder, cause)) {
    cause.crashKind = CrashKind::fatalError;
    cause.fault.reset();
    incident.isUncertain = true;
  }
  // A VM's handler ends the process with a signal of its own, whatever the trouble was.
  if (cause.fault && cause.fault->code == "SI_TKILL" && cause.crashKind == CrashKind::unknown &&
      incident.isUncertain &&
      (cause.fault->signal != "SIGABRT" || isStackLost(memory, cause.fault->registers))) {
    cause.fault.reset();
    return;
  }
  if (cause.fault && cause.fault->registers) {
    const Registers& first = *cause.fault->registers;
    incident.nativeFrames = unwinder.unwind(first);
    const auto own = std::ranges::find_if(faults, [&](const Fault& each) {
      return each.registers && each.registers->sp == first.sp;
    });
    faults.erase(faults.begin(), own == faults.end() ? own : own + 1);
  } else if (thread == nullptr && cause.sourceLine && memory.dump().threads.size() == 1) {
    // OpenJ9 forks to write its dump, and the child is on a copy of the guilty thread's stack.
    incident.nativeFrames = framesThatGaveUp(unwinder, memory.dump().threads.front(), faults);
  } else if (thread != nullptr) {
    incident.nativeFrames = framesThatGaveUp(unwinder, *thread, faults);
  }
  // The signal with which a handler or a reporter ends the process is no further error.
  for (const Fault& fault : faults) {
    if (fault.wasSent() || fault.signal == "SIGABRT") {
      if (!cause.fault) cause.fault = {fault.signal, fault.code, {}, fault.threadId};
    } else if (fault.threadId == cause.nativeThreadId) {
      addLaterError(memory, unwinder, fault, incident);
    }
  }
  if (thread != nullptr) addOtherThreadsErrors(memory, unwinder, incident);

  if (cause.crashKind == CrashKind::unknown && cause.fault)
    cause.crashKind = kindOfSignal(memory, *cause.fault);
  incident.sentByItself =
      cause.crashKind == CrashKind::sentSignal && isSentByItself(memory.dump(), *cause.fault);
  if (cause.crashKind == CrashKind::abort && cause.message.empty()) {
    cause.message = findUncaughtException(memory, unwinder, incident.nativeFrames);
    if (cause.message.empty()) cause.message = findAbortMessage(memory);
  }
  const NativeFrame* culprit = culpritOf(incident.nativeFrames);
  if (culprit != nullptr && cause.crashKind != CrashKind::fault &&
      cause.crashKind != CrashKind::stackOverflow && cause.crashKind != CrashKind::sentSignal)
    incident.plumbingFrames = static_cast<size_t>(culprit - incident.nativeFrames.data());
}

void explainLoggedCrash(const AddressSpace& memory, Incident& incident) {
  DumpCause& cause = incident.cause;
  std::vector<NativeFrame>& frames = incident.nativeFrames;
  if (cause.crashKind == CrashKind::unknown && cause.fault)
    cause.crashKind = kindOfSignal(memory, *cause.fault);
  incident.sentByItself =
      cause.crashKind == CrashKind::sentSignal && isSentByItself(memory.dump(), *cause.fault);
  // A javacore's frames start in the code that wrote it, and it names no place for these errors.
  const bool isPlaceless =
      memory.dump().format == DumpFormat::javacore && cause.crashKind != CrashKind::fault;
  if (isPlaceless) frames.clear();
  const bool isWithoutStack =
      memory.dump().truncated && incident.frames.empty() && memory.dump().threads.size() <= 1;
  incident.isUncertain = isPlaceless || isWithoutStack;
  const NativeFrame* culprit = culpritOf(frames);
  if (culprit != nullptr && cause.crashKind == CrashKind::fatalError)
    incident.plumbingFrames = static_cast<size_t>(culprit - frames.data());
}

std::string_view nameOf(CrashKind kind) {
  constexpr std::array kNames = {"unknown", "fault",      "stack_overflow", "fatal_error",
                                 "abort",   "native_oom", "sent_signal"};
  return kNames.at(static_cast<size_t>(kind));
}

}  // namespace jddr
