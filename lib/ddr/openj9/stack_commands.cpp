#include <fmt/format.h>

#include "analysis/threads/thread_set.h"
#include "base/text.h"
#include "commands/parsing.h"
#include "ddr/openj9/views.h"
#include "openj9/stacks/frame_slots.h"
#include "openj9/stacks/stack_walker.h"
#include "openj9/stacks/threads.h"

namespace jddr::ddr {
namespace {

using openj9::stacks::Stack;
using openj9::stacks::StackFrame;
using openj9::stacks::StackTop;

Value writeSlot(const Invocation& call, const FrameSlot& slot) {
  const std::string name = slot.name.empty() ? "" : " (" + slot.name + ")";
  std::string value = hex(slot.value);
  std::string className;
  if (slot.isReference && slot.value != 0) {
    className = classNameAt(call.jvm(), slot.value, call.work.diagnostics);
    value = fmt::format("{}  {}{}", commandFor(call, "j9object", slot.value), className,
                        slot.guessed ? "  (guessed)" : "");
  }
  call.report.print("      {}-Slot: {}{} [{}] = {}", slot.isReference ? 'O' : 'I', slot.role, name,
                    hex(slot.address), value);
  return Value::Record{{"role", slot.role},
                       {"name", Value::textOrNull(slot.name)},
                       {"address", Value::address(slot.address)},
                       {"value", Value::Hex{slot.value}},
                       {"reference", slot.isReference},
                       {"class", Value::textOrNull(className)},
                       {"guessed", slot.guessed}};
}

std::optional<int> lineOfFrame(const Invocation& call, const StackFrame& frame) {
  std::optional<int> line;
  if (frame.method != nullptr && frame.bci) {
    call.work.diagnostics.attempt("a line number",
                                  [&] { line = frame.method->lineAt(*frame.bci); });
  }
  return line;
}

std::string describeStackFrame(const Invocation& call, const StackFrame& frame) {
  const std::string_view guess = frame.guessed ? "  (guessed)" : "";
  if (frame.method == nullptr) return fmt::format("  {} frame{}", nameOf(frame.kind), guess);
  std::string place(nameOf(frame.kind));
  if (frame.bci) place += fmt::format(", bci {}", *frame.bci);
  if (const std::optional<int> line = lineOfFrame(call, frame))
    place += fmt::format(", line {}", *line);
  return fmt::format("  {}   {}  [{}]{}", frame.method->pointer().formatShort(),
                     frame.method->fullName(), place, guess);
}

std::string describeFrameRegisters(const StackFrame& frame) {
  const std::string common =
      fmt::format("    bp = {}, sp = {}, pc = {}, arg0EA = {}", hex(frame.base), hex(frame.sp),
                  hex(frame.pc), hex(frame.arg0));
  return common + (frame.body != nullptr ? ", " + frame.body->metadata().formatShort()
                                         : ", flags = " + hex(frame.flags));
}

Value::Record stackFrameRecord(const Invocation& call, const StackFrame& frame) {
  const openj9::code::Method* method = frame.method;
  return {{"kind", nameOf(frame.kind)},
          {"method", method != nullptr ? Value::address(method->pointer().address()) : Value()},
          {"name", method != nullptr ? Value(method->fullName()) : Value()},
          {"bci", frame.bci},
          {"line", lineOfFrame(call, frame)},
          {"pc", Value::Hex{frame.pc}},
          {"sp", Value::Hex{frame.sp}},
          {"bp", Value::Hex{frame.base}},
          {"guessed", frame.guessed}};
}

/// A carrier's J9VMThread has its virtual thread's stack, and its continuation the carrier's own.
Thread threadWithStackAt(const Invocation& call, Address address) {
  const auto& threads = threadsOf(call);
  for (const Thread& each : threads.all()) {
    if (each.address != address) continue;
    return openj9::stacks::readMountedThread(call.jvm(), each, call.work.diagnostics)
        .value_or(each);
  }
  for (const Thread& each : threads.all()) {
    const auto carried = openj9::stacks::mountedContinuation({call.jvm().context(), each.address});
    if (carried && carried->address() == address) return each;
  }
  for (const Thread& each : threads.virtualThreads(call.work))
    if (each.address == address) return each;
  throw UsageError(hex(address) + " is no J9VMThread or continuation; see !threads and !vthreads");
}

/// `start` replaces what the thread has saved, with the values that follow the thread.
using StartReader = void (*)(const Jvm& jvm, const std::vector<Address>& values, StackTop& top);

void startInInterpreter(const Jvm& jvm, const std::vector<Address>& values, StackTop& top) {
  if (values.size() != 4 && values.size() != 5)
    throw UsageError("give THREAD, THREAD,SP,A0,PC,LITERALS or THREAD,SP,A0,PC,LITERALS,ELS");
  top.compiled.reset();
  top.interpreter = {.pc = values[2], .sp = values[0], .literals = values[3], .arg0 = values[1]};
  if (values.size() == 5) top.entry = openj9::stacks::entryStateOf({jvm.context(), values[4]});
}

void startInCompiledCode(const Jvm& jvm, const std::vector<Address>& values, StackTop& top) {
  if (values.size() != 2 && values.size() != 3)
    throw UsageError("give THREAD,SP,PC or THREAD,SP,PC,ELS");
  const auto* body = openj9::stacks::J9Threads::of(jvm).code().compiledAt(values[1]);
  if (body == nullptr) throw UsageError(hex(values[1]) + " is in no compiled method");
  top.compiled = {values[1], values[0], values[0] + body->frameBytes()};
  if (values.size() == 3) top.entry = openj9::stacks::entryStateOf({jvm.context(), values[2]});
}

template <StartReader ReadStart, bool WithSlots>
void showStackFrom(const Invocation& call, const std::string& start) {
  const auto& threads = threadsOf(call);
  std::vector<Address> values;
  for (const std::string& part : splitAt(',', start)) values.push_back(addressIn(call, part));
  const Thread thread = threadWithStackAt(call, values.at(0));
  values.erase(values.begin());

  const bool asSaved = values.empty() && ReadStart == startInInterpreter;
  Diagnostics replaced;
  Stack stack = threads.stackOf(thread, asSaved ? call.work.diagnostics : replaced);
  if (!asSaved) {
    ReadStart(call.jvm(), values, stack.top);
    stack = openj9::stacks::walkStack(call.jvm(), threads.code(), stack.top);
    if (stack.damage) call.work.diagnostics.add(stack.damage->address(), stack.damage->what());
  }
  call.report.print<Style::heading>("\"{}\"", thread.name);
  call.report.set("thread", thread.name);
  call.report.set("frames", writeStack(call, stack, WithSlots));
}

template <StartReader ReadStart, bool WithSlots>
void runStack(Invocation& call) {
  showStackFrom<ReadStart, WithSlots>(call, call.text("THREAD"));
}

}  // namespace

void showStack(const Invocation& call, const std::string& thread, bool withSlots) {
  (withSlots ? showStackFrom<startInInterpreter, true>
             : showStackFrom<startInInterpreter, false>)(call, thread);
}

Value writeStack(const Invocation& call, const Stack& stack, bool withSlots) {
  std::vector<std::vector<FrameSlot>> slots;
  if (withSlots) {
    slots =
        openj9::stacks::readSlots(call.jvm(), threadsOf(call).code(), stack, call.work.diagnostics);
  }
  Value::List frames;
  for (const StackFrame& frame : stack.frames) {
    call.report.line(describeStackFrame(call, frame), frame.isJava() ? Style::plain : Style::faint);
    Value::Record record = stackFrameRecord(call, frame);
    if (withSlots) {
      call.report.line(describeFrameRegisters(frame), Style::faint);
      record.emplace_back("slots", Value::listOf(slots[frames.size()], [&](const FrameSlot& slot) {
                            return writeSlot(call, slot);
                          }));
    }
    frames.emplace_back(std::move(record));
  }
  return frames;
}

Commands stackViews() {
  const Parameter thread{
      "THREAD", "", "A J9VMThread or continuation; THREAD,SP,A0,PC,LITERALS[,ELS] starts elsewhere",
      Parameter::Count::required};
  const Parameter compiledStart{"THREAD", "", "THREAD,SP,PC[,ELS], with PC in compiled code",
                                Parameter::Count::required};
  return {
      newCommand("!stack", "Every frame of an OpenJ9 thread, the VM's own included", {thread},
                 "!stack 0x16a00", runStack<startInInterpreter, false>),
      newCommand("!stackslots", "The same, with each frame's slots", {thread},
                 "!stackslots 0x16a00", runStack<startInInterpreter, true>),
      newCommand("!jitstack", "A stack, walked from a compiled frame", {compiledStart},
                 "!jitstack 0x16a00,0x10b8a0,0x7f31c4012345", runStack<startInCompiledCode, false>),
      newCommand("!jitstackslots", "The same, with each frame's slots", {compiledStart},
                 "!jitstackslots 0x16a00,0x10b8a0,0x7f31c4012345",
                 runStack<startInCompiledCode, true>)};
}

}  // namespace jddr::ddr
