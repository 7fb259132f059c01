#include <fmt/format.h>

#include "analysis/threads/places.h"
#include "base/text.h"
#include "commands/threads/incident_views.h"
#include "commands/threads/stack_views.h"
#include "commands/threads/thread_commands.h"
#include "native/disassembler.h"
#include "openj9/native_memory/allocations.h"

namespace jddr {
namespace {

constexpr size_t kInstructionsEachSide = 5;

std::vector<Place> placesOf(const Invocation& invocation, Address address, Work& work) {
  return findPlaces(invocation.session.memory(), readableJvm(invocation), unwinderOf(invocation),
                    address, work);
}

/// Empty if nothing was mapped there.
std::string annotationOf(const Invocation& invocation, Address address) {
  const AddressSpace& memory = invocation.session.memory();
  if (!findByAddress(memory.dump().segments, address) && !memory.moduleAt(address)) return {};
  // Damage elsewhere in the VM takes nothing from the crash itself.
  Work ignored{.jobs = invocation.work.jobs};
  const std::vector<Place> places = placesOf(invocation, address, ignored);
  return places.empty() ? "" : describePlace(places.front(), address);
}

std::string explainFaultAddress(const Invocation& invocation, const Fault& fault, Address address) {
  constexpr uint64_t kNearBytes = 64 << 10;
  if (address < 4096) return "likely a null pointer, plus an offset";
  if (fault.registers && address - fault.registers->sp + kNearBytes < 2 * kNearBytes &&
      fault.signal == "SIGSEGV" && address != fault.registers->pc)
    return "next to the stack pointer, so likely a stack overflow";
  const std::string annotation = annotationOf(invocation, address);
  return annotation.empty() ? "the dump has no mapping there" : annotation;
}

void writeFaultRegisters(const Invocation& invocation, const Registers& registers) {
  const unsigned digits = 2 + 2 * invocation.session.memory().target().pointerSize;
  invocation.report.line();
  invocation.report.line("Registers", Style::heading);
  for (const Register& each : registers.all) {
    const std::string annotation =
        each.name == "eflags" ? "" : annotationOf(invocation, each.value);
    invocation.report.line(fmt::format("\t{:6} {:#0{}x}{}{}", each.name, each.value, digits,
                                       annotation.empty() ? "" : "  ", annotation));
  }
}

void writeFaultInstructions(Report& report, const std::vector<Instruction>& instructions,
                            Address pc) {
  report.line();
  report.line("Instructions", Style::heading);
  if (instructions.empty())
    report.line("\t(the dump has no code that jddr can decode at " + hex(pc) + ")", Style::faint);
  for (const Instruction& each : instructions) {
    const bool faulted = each.address == pc;
    report.line(fmt::format("     {:2} {:#x}  {:22}  {}", faulted ? "=>" : "", each.address,
                            fmt::format("{:02x}", fmt::join(each.bytes, "")), each.text),
                faulted ? Style::alert : Style::plain);
  }
}

void runCrash(Invocation& invocation) {
  Report& report = invocation.report;
  const Incident& incident = incidentOf(invocation);
  setIncidentKeys(invocation, incident);
  const bool requested = incident.cause.kind == DumpCause::Kind::requested;
  report.line(describeIncident(incident), requested ? Style::plain : Style::alert);
  if (!requested) report.fact("Signature", signatureOf(incident));
  const Fault fault = incident.isCrash() ? incident.cause.fault.value_or(Fault{}) : Fault{};
  if (fault.address)
    report.fact("Address", hex(*fault.address) + ": " +
                               explainFaultAddress(invocation, fault, *fault.address));
  writeGuiltyThread(invocation, incident, SIZE_MAX);

  std::vector<Instruction> instructions;
  if (fault.registers) {
    writeFaultRegisters(invocation, *fault.registers);
    instructions =
        disassembleAround(invocation.session.memory(), fault.registers->pc, kInstructionsEachSide);
    writeFaultInstructions(report, instructions, fault.registers->pc);
  }
  report.set("instructions", Value::listOf(instructions, [](const Instruction& each) {
               return Value::Record{{"address", Value::Hex{each.address}}, {"text", each.text}};
             }));
}

// Only OpenJ9 tags its blocks. Finding them takes a search of memory, so it is left for the
// addresses that nothing else explains.
void addNativeAllocations(const Invocation& invocation, Address address,
                          std::vector<Place>& places) {
  const Jvm* jvm = readableJvm(invocation);
  if (jvm == nullptr || jvm->kind() != VmKind::openj9 || places.empty() ||
      places.front().kind != "mapping")
    return;
  attemptPart(invocation.work.diagnostics, "the native allocations", [&] {
    const auto& allocations = invocation.session.cached<openj9::Allocations>(
        invocation.work, [&](Work& work) { return openj9::findAllocations(*jvm, work); });
    for (const openj9::Allocation& block : allocations.blocks) {
      if (!block.range.contains(address)) continue;
      places.insert(places.begin(),
                    {"allocation", "of " + humanBytes(block.range.size()), block.range.start,
                     fmt::format("{}, by {}", block.category, block.callSite)});
    }
  });
}

void runWhatis(Invocation& invocation) {
  const Address address = invocation.address("ADDRESS");
  std::vector<Place> places = placesOf(invocation, address, invocation.work);
  addNativeAllocations(invocation, address, places);
  Report& report = invocation.report;
  report.set("address", Value::Hex{address});
  report.set("places", Value::listOf(places, [](const Place& place) {
               return Value::Record{{"kind", place.kind},
                                    {"name", place.name},
                                    {"start", Value::Hex{place.start}},
                                    {"detail", Value::textOrNull(place.detail)}};
             }));
  report.line(hex(address) + (places.empty() ? " is in no mapping that the dump has" : " is:"));
  for (const Place& place : places) report.line("  " + describePlace(place, address));
}

}  // namespace

Command crashCommand() {
  return {"crash",
          "The real signal, with its thread, frames, registers and instructions",
          {},
          "crash",
          runCrash};
}

Command whatisCommand() {
  return {"whatis",
          "What is at an address: an object, class, method, code, stack or module",
          {{"ADDRESS", "", "Any address", Parameter::Count::required}},
          "whatis 0x7f3a2c01b2e8",
          runWhatis};
}

}  // namespace jddr
