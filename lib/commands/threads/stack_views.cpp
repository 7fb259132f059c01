#include "commands/threads/stack_views.h"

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

std::string describeNativeFrame(Session& session, const NativeFrame& frame) {
  if (!frame.symbol.empty())
    return fmt::format("{} {}+{}", frame.module, frame.symbol, hex(frame.symbolOffset));
  if (!frame.module.empty()) return frame.module + "+" + hex(frame.moduleOffset);
  std::optional<CodeLocation> code;
  Diagnostics unnamed;  // The address still stands.
  attemptPart(unnamed, "the code", [&] { code = session.jvm().threads().locateCode(frame.pc); });
  if (!code) return "(in no module)";
  return fmt::format("({}{}{})", code->kind, code->name.empty() ? "" : ": ", code->name);
}

void writeOmittedFrames(Report& report, size_t count, size_t maxFrames) {
  if (count > maxFrames)
    report.line(fmt::format("\t... {} more", withCommas(count - maxFrames)), Style::faint);
}

}  // namespace

const Unwinder& unwinderOf(const Invocation& invocation) {
  Session& session = invocation.session;
  return session.cached<Unwinder>(invocation.work,
                                  [&](Work&) { return Unwinder(session.memory()); });
}

std::vector<Frame> visibleFrames(std::vector<Frame> frames) {
  for (size_t index = 0; index + 1 < frames.size(); ++index) {
    if (!frames[index].hidden) continue;
    const std::vector<Address>& locked = frames[index].lockedObjects;
    std::vector<Address>& below = frames[index + 1].lockedObjects;
    below.insert(below.begin(), locked.begin(), locked.end());
  }
  std::erase_if(frames, [](const Frame& frame) { return frame.hidden; });
  return frames;
}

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

Value deadlocksValue(const ThreadSet& threads, const std::vector<Deadlock>& deadlocks,
                     Diagnostics& diagnostics) {
  const auto nameOfWaiter = [](const DeadlockedThread& each) { return each.thread->name; };
  const auto lockOfWaiter = [&](const DeadlockedThread& each) {
    return Value::Record{
        {"object", Value::Hex{each.lock}},
        {"class", Value::textOrNull(classNameAt(threads.jvm(), each.lock, diagnostics))},
        {"kind", each.onMonitor ? "monitor" : kSynchronizerKind}};
  };
  return Value::listOf(deadlocks, [&](const Deadlock& deadlock) {
    return Value::Record{{"threads", Value::listOf(deadlock, nameOfWaiter)},
                         {"locks", Value::listOf(deadlock, lockOfWaiter)}};
  });
}

void writeNativeFrames(const Invocation& invocation, const std::vector<NativeFrame>& frames,
                       size_t maxFrames) {
  for (const NativeFrame& frame : std::span(frames).first(std::min(frames.size(), maxFrames)))
    invocation.report.line(fmt::format("\t{:#018x} {}{}", frame.pc,
                                       describeNativeFrame(invocation.session, frame),
                                       frame.guessed ? " [guessed]" : ""));
  writeOmittedFrames(invocation.report, frames.size(), maxFrames);
}

std::string StackWriter::describeLock(Address object) const {
  const std::string name = classNameAt(jvm, object, diagnostics);
  return fmt::format("<{:#018x}> (a {})", object, name.empty() ? "damaged object" : name);
}

void StackWriter::heading(const Thread& thread) const {
  const WaitWords words = wordsOf(thread);
  report.line(
      fmt::format("\"{}\" #{}{}{} prio={} tid={:#018x} nid={:#x} {}", thread.name, thread.javaId,
                  thread.isVirtual ? " virtual" : "", thread.daemon ? " daemon" : "",
                  thread.priority, thread.address, thread.nativeId, words.activity),
      Style::heading);
  report.line(
      fmt::format("   java.lang.Thread.State: {}{}", nameOf(thread.state), words.stateDetail));
}

void StackWriter::frames(const std::vector<Frame>& stack, const Thread* thread) const {
  for (const Frame& frame : std::span(stack).first(std::min(stack.size(), maxFrames))) {
    report.line("\tat " + describeFrame(frame) + frameMarks(frame, withDetail));
    if (thread == nullptr) continue;
    const std::string_view verb = wordsOf(*thread).lockVerb;
    if (&frame == &stack.front() && thread->waitObject != 0 && !verb.empty())
      report.line(fmt::format("\t- {} {}", verb, describeLock(thread->waitObject)));
    for (const Address object : frame.lockedObjects)
      report.line("\t- locked " + describeLock(object));
  }
  writeOmittedFrames(report, stack.size(), maxFrames);
}

void StackWriter::deadlock(const Deadlock& cycle) const {
  report.line("Found one Java-level deadlock:", Style::alert);
  report.line("=============================");
  for (size_t index = 0; index < cycle.size(); ++index) {
    const DeadlockedThread& each = cycle[index];
    report.line(fmt::format("\"{}\":", each.thread->name));
    report.line(fmt::format(
        "  waiting {} {}{},", each.onMonitor ? "to lock monitor" : "for ownable synchronizer",
        describeLock(each.lock),
        each.thread->state == ThreadState::timedWaiting ? " with a timeout" : ""));
    report.line(
        fmt::format("  which is held by \"{}\"", cycle[(index + 1) % cycle.size()].thread->name));
  }
  report.line();
}

}  // namespace jddr
