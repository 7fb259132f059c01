#include "analysis/answers/crash.h"

#include <fmt/format.h>

#include "base/text.h"
#include "memory/probing.h"

namespace jddr {
namespace {

std::string senderOf(const Incident& incident, const Fault& fault) {
  if (incident.sentByItself) return "the process itself";
  if (!fault.sender) return "another process";
  if (fault.sender->pid == 0)
    return fmt::format("a process outside its container (uid {})", fault.sender->uid);
  return fmt::format("process {} (uid {})", fault.sender->pid, fault.sender->uid);
}

std::string describeTrouble(const Incident& incident) {
  if (!incident.isCrash()) return "OutOfMemoryError";
  const std::optional<Fault>& fault = incident.cause.fault;
  switch (incident.cause.crashKind) {
    case CrashKind::stackOverflow: return "Native stack overflow";
    case CrashKind::fatalError: return "Fatal error";
    case CrashKind::nativeOutOfMemory: return "Out of native memory";
    case CrashKind::abort: return "Aborted";
    default: break;
  }
  if (!fault) return "Crashed";
  if (incident.cause.crashKind != CrashKind::sentSignal)
    return "Crashed with " + describeFault(*fault);
  return fmt::format("Killed by {} from {}{}", fault->signal, senderOf(incident, *fault),
                     incident.sentByItself ? "," : "");
}

std::string describeWhere(const Incident& incident) {
  const DumpCause& cause = incident.cause;
  // The kernel gives a signal from outside to any thread that will take it.
  if (cause.crashKind == CrashKind::sentSignal && !incident.sentByItself) return {};
  std::string text;
  if (incident.thread && !incident.thread->name.empty()) {
    text = fmt::format(" in thread \"{}\"", labelOf(*incident.thread));
  } else if (cause.nativeThreadId != 0) {
    text = fmt::format(" in native thread {}", cause.nativeThreadId);
  }
  if (incident.compiling)
    text += fmt::format(", while compiling {}.{}", incident.compiling->className,
                        incident.compiling->method);
  const auto agent = std::ranges::find_if(incident.nativeFrames, [](const NativeFrame& frame) {
    return frame.function.starts_with("Agent_OnLoad");
  });
  if (agent != incident.nativeFrames.end())
    return fmt::format("{}, before the VM was up, as it loaded the agent {}", text, agent->module);
  return incident.vmWasStarting ? text + ", before the VM was up" : text;
}

}  // namespace

const Incident& incidentOf(const Inquiry& inquiry) {
  return inquiry.session.cached<Incident>(inquiry.work, [&](Work& work) {
    Incident incident =
        findIncident(inquiry.session.memory(), readableJvm(inquiry), unwinderOf(inquiry), work);
    Session* log = inquiry.session.companion();
    if (log != nullptr && (incident.isUncertain || !incident.cause.isRecorded)) {
      work.diagnostics.warn("the cause and its frames came from " + log->dump().path);
      incident = findIncident(log->memory(), &log->jvm(), unwinderOf(inquiry), work);
    }
    answers::skipHiddenFrames(incident.frames, incident.nativeFrames);
    incident.frames = visibleFrames(std::move(incident.frames));
    const Address culpritSp =
        incident.plumbingFrames == 0 ? 0 : incident.nativeFrames[incident.plumbingFrames].sp;
    incident.nativeFrames = unwinderOf(inquiry).withSource(incident.nativeFrames);
    // The frames that were inlined into the culprit now stand before it.
    if (culpritSp != 0)
      incident.plumbingFrames = static_cast<size_t>(
          std::ranges::find(incident.nativeFrames, culpritSp, &NativeFrame::sp) -
          incident.nativeFrames.begin());
    return incident;
  });
}

DumpText messageOf(const Incident& incident) {
  const DumpCause& cause = incident.cause;
  if (!cause.sourceLine || cause.crashKind != CrashKind::fatalError) return cause.message;
  return DumpText::format("{} ({}:{})", cause.message, cause.sourceFile, *cause.sourceLine);
}

DumpText describeIncident(const Incident& incident) {
  const DumpCause& cause = incident.cause;
  if (!cause.isRecorded) return DumpText::plain("The dump does not record why it was written.");
  if (cause.kind == DumpCause::Kind::requested)
    return DumpText::format(cause.message.empty()
                                ? "No crash: the dump was written on request."
                                : "No crash: the dump was written on request ({}).",
                            cause.message);
  if (cause.crashKind == CrashKind::unknown && !cause.fault && incident.isUncertain)
    return DumpText::plain(
        "The cause is unknown: the dump has lost the stack or the records that would say.");
  const DumpText message = messageOf(incident);
  return DumpText::format("{}{}{}{}{}", describeTrouble(incident), describeWhere(incident),
                          message.empty() ? "" : ": ", message,
                          message.unredacted().ends_with('.') ? "" : ".");
}

namespace answers {
namespace {

constexpr size_t kInstructionsEachSide = 5;

std::vector<Place> placesOf(const Inquiry& inquiry, Address address, Work& work) {
  return findPlaces(inquiry.session.memory(), readableJvm(inquiry), unwinderOf(inquiry), address,
                    work);
}

/// Empty if nothing was mapped there.
std::string noteOn(const Inquiry& inquiry, Address address) {
  const AddressSpace& memory = inquiry.session.memory();
  if (!findByAddress(memory.dump().segments, address) && !memory.moduleAt(address)) return {};
  // Damage elsewhere in the VM takes nothing from the crash itself.
  Work ignored{.jobs = inquiry.work.jobs};
  const std::vector<Place> places = placesOf(inquiry, address, ignored);
  return places.empty() ? "" : describePlace(places.front(), address);
}

std::string explainFaultAddress(const Inquiry& inquiry, const Incident& incident,
                                const Fault& fault, Address address) {
  constexpr uint64_t kPageBytes = 4096;
  if (incident.cause.crashKind == CrashKind::stackOverflow)
    return "past the end of the thread's stack";
  if (fault.registers && address == fault.registers->pc && fault.signal == "SIGSEGV")
    return address == 0 ? "a call through a null pointer"
                        : "a call or a return to where there is no code";
  if (address < kPageBytes) return "likely a null pointer, plus an offset";
  const FileMapping* file = findByAddress(inquiry.session.dump().fileMappings, address);
  if (fault.signal == "SIGBUS" && file != nullptr && fault.code != "BUS_ADRALN")
    return fmt::format(
        "offset {} of the mapped file {}, which had shrunk, or whose disk was full or failed",
        withCommas(file->fileOffset + address - file->range.start), file->path);
  if (inquiry.session.dump().isLog()) return "a log does not say what was there";
  const std::string note = noteOn(inquiry, address);
  return note.empty() ? "the dump has no mapping there" : note;
}

std::vector<StackWord> topOfStack(const Inquiry& inquiry, Address sp) {
  constexpr uint64_t kWords = 16;
  const AddressSpace& memory = inquiry.session.memory();
  std::vector<StackWord> words;
  forEachWord(memory, {sp, sp + kWords * memory.target().pointerSize},
              [&](Address address, uint64_t value) {
                words.push_back({address, value, noteOn(inquiry, value)});
              });
  return words;
}

}  // namespace

Cause cause(const Inquiry& inquiry, const Incident& incident) {
  Cause answer{incident};
  if (incident.isCrash())
    answer.nativeStack = locateGeneratedCode(inquiry.session, incident.nativeFrames);
  if (const auto& fault = incident.cause.fault; fault && fault->address && incident.isCrash())
    answer.addressNote = explainFaultAddress(inquiry, incident, *fault, *fault->address);
  if (incident.thread)
    answer.lockClasses.add(inquiry.jvm(), *incident.thread, incident.frames,
                           inquiry.work.diagnostics);
  return answer;
}

Crash crash(const Inquiry& inquiry) {
  const AddressSpace& memory = inquiry.session.memory();
  Crash answer{cause(inquiry, incidentOf(inquiry)), memory.target().pointerSize};
  if (!answer.isCrash() || !answer.cause.fault) return answer;
  const Fault& fault = *answer.cause.fault;
  if (!fault.registers) return answer;
  for (const Register& each : fault.registers->all)
    answer.registerNotes.push_back(each.name == "eflags" ? "" : noteOn(inquiry, each.value));
  answer.instructions = disassembleAround(memory, fault.registers->pc, kInstructionsEachSide);
  answer.stackWords = topOfStack(inquiry, fault.registers->sp);
  return answer;
}

WhatIs whatis(const Inquiry& inquiry, Address address) {
  std::vector<Place> places = placesOf(inquiry, address, inquiry.work);
  // Finding native blocks takes a search of memory, so it is left for what nothing else explains.
  if (readableJvm(inquiry) == nullptr || places.empty() || places.front().kind != "mapping")
    return {address, places};
  attemptPart(inquiry.work.diagnostics, "the native allocations", [&] {
    const std::optional<Allocations>& allocations = allocationsOf(inquiry);
    if (!allocations) return;
    for (const Allocation& block : allocations->blocks) {
      if (!block.range.contains(address)) continue;
      places.insert(places.begin(),
                    {"allocation", "of " + humanBytes(block.range.size()), block.range.start,
                     fmt::format("{}, by {}", block.category, block.callSite)});
    }
  });
  return {address, places};
}

}  // namespace answers
}  // namespace jddr
