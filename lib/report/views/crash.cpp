#include <fmt/format.h>

#include "base/text.h"
#include "report/views/stacks.h"
#include "report/views/views.h"

namespace jddr {
namespace {

std::string_view causeKeyOf(DumpCause::Kind kind) {
  if (kind == DumpCause::Kind::requested) return "requested";
  return kind == DumpCause::Kind::crash ? "crash" : "out_of_memory";
}

void drawRegisters(const Canvas& out, const answers::Crash& crash, const Registers& registers) {
  out->line();
  out->line("Registers", Style::heading);
  for (size_t index = 0; index < registers.all.size(); ++index) {
    const std::string& note = crash.registerNotes[index];
    out->print("\t{:6} {:#0{}x}{}{}", registers.all[index].name, registers.all[index].value,
               2 + 2 * crash.pointerBytes, note.empty() ? "" : "  ", note);
  }
  out->line();
  out->line("Instructions", Style::heading);
  if (crash.instructions.empty())
    out->line("\t(the dump has no code that jddr can decode at " + hex(registers.pc) + ")",
              Style::faint);
  for (const Instruction& each : crash.instructions) {
    const bool faulted = each.address == registers.pc;
    out->line(fmt::format("     {:2} {:#x}  {:22}  {}", faulted ? "=>" : "", each.address,
                          fmt::format("{:02x}", fmt::join(each.bytes, "")), each.text),
              faulted ? Style::alert : Style::plain);
  }
}

}  // namespace

Value::Record incidentKeys(const Canvas& out, const Incident& incident) {
  const Value thread = incident.thread ? Value(incident.thread->name) : Value();
  const Value frames = Value::listOf(incident.frames, frameRecord);
  const Fault fault = incident.cause.fault.value_or(Fault{});
  Value::Record registers;
  for (const Register& each : fault.registers.value_or(Registers{}).all)
    registers.emplace_back(each.name, Value::Hex{each.value});
  const Value::Record crash{
      {"signal", Value::textOrNull(fault.signal)},
      {"code", Value::textOrNull(fault.code)},
      {"fault_address", fault.address ? Value(Value::Hex{*fault.address}) : Value()},
      {"thread", thread},
      {"native_thread_id", incident.cause.nativeThreadId},
      {"frames", frames},
      {"native_frames", Value::listOf(incident.nativeFrames, nativeFrameValue)},
      {"signature", out.shown(signatureOf(incident))},
      {"registers", std::move(registers)}};
  const Value::Record cause{{"kind", causeKeyOf(incident.cause.kind)},
                            {"message", Value::textOrNull(out.shown(incident.cause.message))},
                            {"thread", thread},
                            {"frames", frames}};
  return {{"crash", incident.isCrash() ? Value(crash) : Value()}, {"cause", cause}};
}

void drawGuiltyThread(const Canvas& out, const answers::Cause& incident, size_t maxFrames) {
  const StackView view{out, incident.lockClasses, maxFrames};
  if (!incident.nativeStack.frames.empty()) {
    out->line();
    out->line("Native frames", Style::heading);
    view.nativeFrames(incident.nativeStack);
  }
  if (!incident.thread) return;
  out->line();
  view.heading(*incident.thread);
  view.frames(incident.frames, &*incident.thread);
}

void draw(const Canvas& out, const answers::Crash& crash) {
  out->setAll(incidentKeys(out, crash));
  const bool requested = crash.cause.kind == DumpCause::Kind::requested;
  out->line(out.shown(describeIncident(crash)), requested ? Style::plain : Style::alert);
  if (!requested) out->fact("Signature", out.shown(signatureOf(crash)));
  const Fault fault = crash.isCrash() ? crash.cause.fault.value_or(Fault{}) : Fault{};
  if (fault.address) out->fact("Address", hex(*fault.address) + ": " + crash.addressNote);
  drawGuiltyThread(out, crash, SIZE_MAX);
  if (fault.registers) drawRegisters(out, crash, *fault.registers);
  out->list("instructions", crash.instructions, [](const Instruction& each) {
    return Value::Record{{"address", Value::Hex{each.address}}, {"text", each.text}};
  });
}

void draw(const Canvas& out, const answers::WhatIs& whatis) {
  const auto drawPlace = [&](const Place& place) {
    out->line("  " + describePlace(place, whatis.address));
    return Value::Record{{"kind", place.kind},
                         {"name", place.name},
                         {"start", Value::Hex{place.start}},
                         {"detail", Value::textOrNull(place.detail)}};
  };
  out->line(hex(whatis.address) +
            (whatis.places.empty() ? " is in no mapping that the dump has" : " is:"));
  out->setAll({{"address", Value::Hex{whatis.address}},
               {"places", Value::listOf(whatis.places, drawPlace)}});
}

}  // namespace jddr
