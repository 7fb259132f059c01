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

void drawStackWords(const Canvas& out, const answers::Crash& crash) {
  if (!crash.stackWords.empty()) {
    out->line();
    out->line("Top of the stack", Style::heading);
  }
  out->list("stack_words", crash.stackWords, [&](const answers::StackWord& word) {
    out->print("\t{:#x}  {:#0{}x}{}{}", word.address, word.value, 2 + 2 * crash.pointerBytes,
               word.note.empty() ? "" : "  ", word.note);
    return Value::Record{{"address", Value::Hex{word.address}},
                         {"value", Value::Hex{word.value}},
                         {"points_to", Value::textOrNull(word.note)}};
  });
}

std::string describeLater(const Incident& incident, const LaterError& later) {
  const uint64_t id = later.fault.threadId;
  return fmt::format("{}{}{}, {}", describeFault(later.fault), later.place.empty() ? "" : " in ",
                     later.place,
                     id == incident.cause.nativeThreadId ? "while the first error was handled"
                                                         : fmt::format("in native thread {}", id));
}

Value compilationValue(const std::optional<Compilation>& compiling) {
  if (!compiling) return {};
  return Value::Record{{"class", compiling->className},
                       {"method", compiling->method},
                       {"descriptor", compiling->descriptor},
                       {"tier", compiling->tier},
                       {"exclude", compiling->exclusion}};
}

}  // namespace

Value::Record incidentKeys(const Canvas& out, const answers::Cause& incident) {
  // Only a virtual thread goes without a name. Another's is lost.
  const bool isNamed =
      incident.thread && (incident.thread->isVirtual || !incident.thread->name.empty());
  const Value thread = isNamed ? Value(incident.thread->name) : Value();
  const Value frames = Value::listOf(incident.frames, frameRecord);
  const Fault fault = incident.cause.fault.value_or(Fault{});
  Value::Record registers;
  for (const Register& each : fault.registers.value_or(Registers{}).all)
    registers.emplace_back(each.name, Value::Hex{each.value});
  const auto later = [&](const LaterError& each) {
    return Value::Record{{"kind", nameOf(each.kind)},
                         {"signal", each.fault.signal},
                         {"message", describeLater(incident, each)}};
  };
  const bool hasSender = incident.cause.crashKind == CrashKind::sentSignal && fault.sender;
  const Value::Record crash{
      {"kind", nameOf(incident.cause.crashKind)},
      {"message", Value::textOrNull(out.shown(messageOf(incident)))},
      {"signal", Value::textOrNull(fault.signal)},
      {"code", Value::textOrNull(fault.code)},
      {"fault_address", fault.address ? Value(Value::Hex{*fault.address}) : Value()},
      {"thread", thread},
      {"native_thread_id", incident.cause.nativeThreadId},
      {"frames", frames},
      {"native_frames", nativeFramesValue(out, incident.nativeFrames)},
      {"signature", out.shown(signatureOf(incident))},
      {"registers", std::move(registers)},
      {"fault_address_is", Value::textOrNull(incident.addressNote)},
      {"sent_by", hasSender
                      ? Value(Value::Record{{"pid", fault.sender->pid}, {"uid", fault.sender->uid}})
                      : Value()},
      {"requested_bytes", incident.cause.requestedBytes},
      {"compiling", compilationValue(incident.compiling)},
      {"safepoint", safepointValue(incident.safepoint)},
      {"later", Value::listOf(incident.later, later)}};
  const Value::Record cause{{"kind", causeKeyOf(incident.cause.kind)},
                            {"message", Value::textOrNull(out.shown(incident.cause.message))},
                            {"thread", thread},
                            {"frames", frames}};
  return {{"crash", incident.isCrash() ? Value(crash) : Value()}, {"cause", cause}};
}

void drawCrashFacts(const Canvas& out, const answers::Cause& incident, size_t maxLater) {
  if (!incident.isCrash()) return;
  if (const auto& fault = incident.cause.fault; fault && fault->address)
    out->fact("Address", hex(*fault->address) + ": " + incident.addressNote);
  if (const auto& method = incident.compiling) {
    out->fact("Compiling",
              fmt::format("{}.{}{}{}", method->className, method->method, method->descriptor,
                          method->tier ? fmt::format(", tier {}", *method->tier) : ""));
    out->fact("To avoid it", method->exclusion);
  }
  if (std::string pause = describeSafepoint(incident.safepoint); !pause.empty()) {
    if (!incident.unstoppedThreads.empty())
      pause += fmt::format("; not yet \"{}\"",
                           fmt::join(firstOf(incident.unstoppedThreads, maxLater), "\", \""));
    out->fact("Safepoint", pause);
  }
  for (const LaterError& later : firstOf(incident.later, maxLater))
    out->fact("Later", describeLater(incident, later));
}

void drawGuiltyThread(const Canvas& out, const answers::Cause& incident, size_t maxFrames) {
  if (!incident.thread && incident.nativeStack.frames.empty()) return;
  const StackView view{out, incident.lockClasses, maxFrames};
  answers::NativeStack native = incident.nativeStack;
  if (maxFrames != SIZE_MAX)
    native.frames.erase(native.frames.begin(),
                        native.frames.begin() + static_cast<ptrdiff_t>(incident.plumbingFrames));
  out->line();
  if (incident.thread) {
    view.heading(*incident.thread);
  } else {
    out->line("Native frames", Style::heading);
  }
  view.mergedFrames(incident.frames, incident.thread ? &*incident.thread : nullptr, native,
                    maxFrames);
}

void drawMachineState(const Canvas& out, const answers::Crash& crash) {
  const Fault fault = crash.isCrash() ? crash.cause.fault.value_or(Fault{}) : Fault{};
  if (fault.registers) drawRegisters(out, crash, *fault.registers);
  drawStackWords(out, crash);
}

void draw(const Canvas& out, const answers::Crash& crash) {
  out->setAll(incidentKeys(out, crash));
  const bool requested = crash.cause.kind == DumpCause::Kind::requested;
  out->line(out.shown(describeIncident(crash)), requested ? Style::plain : Style::alert);
  if (!requested) out->fact("Signature", out.shown(signatureOf(crash)));
  drawCrashFacts(out, crash, SIZE_MAX);
  drawGuiltyThread(out, crash, SIZE_MAX);
  drawMachineState(out, crash);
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
