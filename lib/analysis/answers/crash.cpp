#include "analysis/answers/crash.h"

#include <fmt/format.h>

#include "base/text.h"

namespace jddr {

const Incident& incidentOf(const Inquiry& inquiry) {
  return inquiry.session.cached<Incident>(inquiry.work, [&](Work& work) {
    Incident incident =
        findIncident(inquiry.session.memory(), readableJvm(inquiry), unwinderOf(inquiry), work);
    incident.frames = visibleFrames(std::move(incident.frames));
    return incident;
  });
}

DumpText describeIncident(const Incident& incident) {
  const DumpCause& cause = incident.cause;
  if (cause.kind == DumpCause::Kind::requested)
    return DumpText::format(cause.message.empty()
                                ? "No crash: the dump was written on request."
                                : "No crash: the dump was written on request ({}).",
                            cause.message);
  std::string text = incident.isCrash() ? "Crashed" : "OutOfMemoryError";
  if (incident.isCrash() && cause.fault) text += " with " + describeFault(*cause.fault);
  if (incident.thread) {
    text += fmt::format(" in thread \"{}\"", incident.thread->name);
  } else if (cause.nativeThreadId != 0) {
    text += fmt::format(" in native thread {}", cause.nativeThreadId);
  }
  return DumpText::format("{}{}{}{}", text, cause.message.empty() ? "" : ": ", cause.message,
                          cause.message.unredacted().ends_with('.') ? "" : ".");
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

std::string explainFaultAddress(const Inquiry& inquiry, const Fault& fault, Address address) {
  constexpr uint64_t kNearBytes = 64 << 10;
  if (address < 4096) return "likely a null pointer, plus an offset";
  if (fault.registers && address - fault.registers->sp + kNearBytes < 2 * kNearBytes &&
      fault.signal == "SIGSEGV" && address != fault.registers->pc)
    return "next to the stack pointer, so likely a stack overflow";
  const std::string note = noteOn(inquiry, address);
  return note.empty() ? "the dump has no mapping there" : note;
}

}  // namespace

Cause cause(const Inquiry& inquiry, const Incident& incident) {
  Cause answer{incident};
  if (incident.isCrash())
    answer.nativeStack = locateGeneratedCode(inquiry.session, incident.nativeFrames);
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
  if (fault.address) answer.addressNote = explainFaultAddress(inquiry, fault, *fault.address);
  if (!fault.registers) return answer;
  for (const Register& each : fault.registers->all)
    answer.registerNotes.push_back(each.name == "eflags" ? "" : noteOn(inquiry, each.value));
  answer.instructions = disassembleAround(memory, fault.registers->pc, kInstructionsEachSide);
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
