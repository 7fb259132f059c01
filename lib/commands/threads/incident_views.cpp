#include "commands/threads/incident_views.h"

#include <fmt/format.h>

#include "base/text.h"
#include "commands/dumps/health.h"
#include "commands/threads/stack_views.h"

namespace jddr {
namespace {

std::string_view causeKeyOf(DumpCause::Kind kind) {
  switch (kind) {
    case DumpCause::Kind::crash: return "crash";
    case DumpCause::Kind::outOfMemory: return "out_of_memory";
    case DumpCause::Kind::requested: break;
  }
  return "requested";
}

Value crashValue(const Incident& incident) {
  if (!incident.isCrash()) return {};
  const Fault fault = incident.cause.fault.value_or(Fault{});
  Value::Record registers;
  for (const Register& each : fault.registers.value_or(Registers{}).all)
    registers.emplace_back(each.name, Value::Hex{each.value});
  return Value::Record{
      {"signal", Value::textOrNull(fault.signal)},
      {"code", Value::textOrNull(fault.code)},
      {"fault_address", fault.address ? Value(Value::Hex{*fault.address}) : Value()},
      {"thread", incident.thread ? Value(incident.thread->name) : Value()},
      {"native_thread_id", incident.cause.nativeThreadId},
      {"frames", Value::listOf(incident.frames, frameRecord)},
      {"native_frames", Value::listOf(incident.nativeFrames, nativeFrameValue)},
      {"signature", signatureOf(incident)},
      {"registers", std::move(registers)}};
}

}  // namespace

const Jvm* readableJvm(const Invocation& invocation) {
  const Jvm* jvm = nullptr;
  const std::string failure = reasonForFailure([&] { jvm = invocation.session.findJvm(); });
  if (!failure.empty()) invocation.work.diagnostics.add("the VM cannot be read: " + failure);
  return jvm;
}

const Incident& incidentOf(const Invocation& invocation) {
  Session& session = invocation.session;
  return session.cached<Incident>(invocation.work, [&](Work& work) {
    Incident incident =
        findIncident(session.memory(), readableJvm(invocation), unwinderOf(invocation), work);
    incident.frames = visibleFrames(std::move(incident.frames));
    return incident;
  });
}

void setIncidentKeys(const Invocation& invocation, const Incident& incident) {
  invocation.report.set("crash", crashValue(incident));
  invocation.report.set(
      "cause", Value::Record{{"kind", causeKeyOf(incident.cause.kind)},
                             {"message", Value::textOrNull(incident.cause.message)},
                             {"thread", incident.thread ? Value(incident.thread->name) : Value()},
                             {"frames", Value::listOf(incident.frames, frameRecord)}});
}

std::string describeIncident(const Incident& incident) {
  const DumpCause& cause = incident.cause;
  if (cause.kind == DumpCause::Kind::requested)
    return fmt::format("No crash: the dump was written on request{}.",
                       cause.message.empty() ? "" : " (" + cause.message + ")");
  std::string text = incident.isCrash() ? "Crashed" : "OutOfMemoryError";
  if (incident.isCrash() && cause.fault) {
    text += " with " + cause.fault->signal;
    if (!cause.fault->code.empty()) text += " (" + cause.fault->code + ")";
    if (cause.fault->address) text += " at " + hex(*cause.fault->address);
  }
  if (incident.thread) {
    text += fmt::format(" in thread \"{}\"", incident.thread->name);
  } else if (cause.nativeThreadId != 0) {
    text += fmt::format(" in native thread {}", cause.nativeThreadId);
  }
  if (!cause.message.empty()) text += ": " + cause.message;
  return text.ends_with('.') ? text : text + ".";
}

void writeGuiltyThread(const Invocation& invocation, const Incident& incident, size_t maxFrames) {
  Report& report = invocation.report;
  // An OutOfMemoryError's native frames show only how the dump was written.
  if (incident.isCrash() && !incident.nativeFrames.empty()) {
    report.line();
    report.line("Native frames", Style::heading);
    writeNativeFrames(invocation, incident.nativeFrames, maxFrames);
  }
  if (!incident.thread) return;
  const StackWriter writer{invocation.jvm(), report, invocation.work.diagnostics, false, maxFrames};
  report.line();
  writer.heading(*incident.thread);
  writer.frames(incident.frames, &*incident.thread);
}

}  // namespace jddr
