#include "report/views/stacks.h"

#include <fmt/format.h>

#include "base/text.h"

namespace jddr {
namespace {

/// jstack's words for what a thread is doing.
struct WaitWords {
  std::string_view activity;
  std::string_view stateDetail;
  std::string_view lockVerb;
};

WaitWords wordsOf(const Thread& thread) {
  switch (thread.waitKind) {
    case WaitKind::monitorEnter:
      return {"waiting for monitor entry", " (on object monitor)", "waiting to lock"};
    case WaitKind::objectWait: return {"in Object.wait()", " (on object monitor)", "waiting on"};
    case WaitKind::parked: return {"waiting on condition", " (parking)", "parking to wait for "};
    case WaitKind::sleeping: return {"waiting on condition", " (sleeping)"};
    case WaitKind::none: break;
  }
  return {thread.state == ThreadState::runnable ? "runnable" : "waiting on condition"};
}

std::string frameMarks(const Frame& frame, bool withDetail) {
  std::vector<std::string> marks;
  if (withDetail) marks.emplace_back(nameOf(frame.type));
  if (withDetail && frame.bci) marks.push_back(fmt::format("bci {}", *frame.bci));
  if (frame.guessed) marks.emplace_back("guessed");
  return marks.empty() ? "" : fmt::format(" [{}]", fmt::join(marks, ", "));
}

std::string describeNativeFrame(const answers::NativeStack& stack, const NativeFrame& frame) {
  if (!frame.symbol.empty())
    return fmt::format("{} {}+{}", frame.module, frame.symbol, hex(frame.symbolOffset));
  if (!frame.module.empty()) return frame.module + "+" + hex(frame.moduleOffset);
  if (!stack.code.contains(frame.pc)) return "(in no module)";
  const CodeLocation& code = stack.code.at(frame.pc);
  return fmt::format("({}{}{})", code.kind, code.name.empty() ? "" : ": ", code.name);
}

void drawOmittedFrames(const Canvas& out, size_t count, size_t maxFrames) {
  if (count > maxFrames) out->print<Style::faint>("\t... {} more", withCommas(count - maxFrames));
}

}  // namespace

Value::Record frameRecord(const Frame& frame) {
  return {{"class", frame.className},
          {"method", frame.method},
          {"descriptor", frame.descriptor},
          {"file", Value::textOrNull(frame.file)},
          {"line", frame.line},
          {"bci", frame.bci},
          {"type", nameOf(frame.type)},
          {"guessed", frame.guessed},
          {"locked", Value::listOf(frame.lockedObjects, Value::address)}};
}

Value nativeFrameValue(const NativeFrame& frame) {
  return Value::Record{
      {"pc", Value::Hex{frame.pc}},
      {"module", Value::textOrNull(frame.module)},
      {"symbol", Value::textOrNull(frame.symbol)},
      {"module_offset", frame.module.empty() ? Value() : Value(Value::Hex{frame.moduleOffset})},
      {"guessed", frame.guessed}};
}

Value deadlocksValue(const std::vector<Deadlock>& cycles, const answers::LockClasses& lockClasses) {
  const auto nameOfWaiter = [](const DeadlockedThread& each) { return each.thread->name; };
  const auto lockOfWaiter = [&](const DeadlockedThread& each) {
    return Value::Record{{"object", Value::Hex{each.lock}},
                         {"class", Value::textOrNull(lockClasses.at(each.lock))},
                         {"kind", each.onMonitor ? "monitor" : kSynchronizerKind}};
  };
  return Value::listOf(cycles, [&](const Deadlock& deadlock) {
    return Value::Record{{"threads", Value::listOf(deadlock, nameOfWaiter)},
                         {"locks", Value::listOf(deadlock, lockOfWaiter)}};
  });
}

void StackView::nativeFrames(const answers::NativeStack& stack) const {
  for (const NativeFrame& frame : firstOf(stack.frames, maxFrames))
    out->print("\t{:#018x} {}{}", frame.pc, describeNativeFrame(stack, frame),
               frame.guessed ? " [guessed]" : "");
  drawOmittedFrames(out, stack.frames.size(), maxFrames);
}

std::string StackView::describeLock(Address object) const {
  const std::string& name = lockClasses.at(object);
  return fmt::format("<{:#018x}> (a {})", object, name.empty() ? "damaged object" : name);
}

void StackView::heading(const Thread& thread) const {
  const WaitWords words = wordsOf(thread);
  out->print<Style::heading>("\"{}\" #{}{}{} prio={} tid={:#018x} nid={:#x} {}", thread.name,
                             thread.javaId, thread.isVirtual ? " virtual" : "",
                             thread.daemon ? " daemon" : "", thread.priority, thread.address,
                             thread.nativeId, words.activity);
  out->print("   java.lang.Thread.State: {}{}", nameOf(thread.state), words.stateDetail);
}

void StackView::frames(const std::vector<Frame>& stack, const Thread* thread) const {
  for (const Frame& frame : firstOf(stack, maxFrames)) {
    out->line("\tat " + describeFrame(frame) + frameMarks(frame, withDetail));
    if (thread == nullptr) continue;
    const std::string_view verb = wordsOf(*thread).lockVerb;
    if (&frame == &stack.front() && thread->waitObject != 0 && !verb.empty())
      out->print("\t- {} {}", verb, describeLock(thread->waitObject));
    for (const Address object : frame.lockedObjects)
      out->line("\t- locked " + describeLock(object));
  }
  drawOmittedFrames(out, stack.size(), maxFrames);
}

void StackView::deadlock(const Deadlock& cycle) const {
  out->line("Found one Java-level deadlock:", Style::alert);
  out->line("=============================");
  for (size_t index = 0; index < cycle.size(); ++index) {
    const DeadlockedThread& each = cycle[index];
    out->print("\"{}\":", each.thread->name);
    out->print("  waiting {} {}{},",
               each.onMonitor ? "to lock monitor" : "for ownable synchronizer",
               describeLock(each.lock),
               each.thread->state == ThreadState::timedWaiting ? " with a timeout" : "");
    out->print("  which is held by \"{}\"", cycle[(index + 1) % cycle.size()].thread->name);
  }
  out->line();
}

}  // namespace jddr
