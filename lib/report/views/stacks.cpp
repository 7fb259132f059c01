#include "report/views/stacks.h"

#include <fmt/format.h>

#include <array>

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
  if (!thread.awaitedClass.empty()) return {"in Object.wait()"};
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
  if (withDetail && frame.type != FrameType::unrecorded) marks.emplace_back(nameOf(frame.type));
  if (withDetail && frame.tier) marks.push_back(fmt::format("tier {}", *frame.tier));
  if (withDetail && frame.bci) marks.push_back(fmt::format("bci {}", *frame.bci));
  if (frame.guessed) marks.emplace_back("guessed");
  return marks.empty() ? "" : fmt::format(" [{}]", fmt::join(marks, ", "));
}

std::string describeNativeCode(const answers::NativeStack& stack, const NativeFrame& frame) {
  if (!frame.symbol.empty())
    return fmt::format("{} {}+{}", frame.module, frame.symbol, hex(frame.symbolOffset));
  if (!frame.module.empty()) return frame.module + "+" + hex(frame.moduleOffset);
  if (!stack.code.contains(frame.pc)) return "(in no module)";
  const CodeLocation& code = stack.code.at(frame.pc);
  return fmt::format("({}{}{})", code.kind, code.name.empty() ? "" : ": ", code.name);
}

/// As gdb: "lib.so store(place=0x10, value=42) at store.c:12".
std::string describeSource(const StackView& view, const NativeFrame& frame) {
  std::vector<std::string> arguments;
  arguments.reserve(frame.arguments.size());
  for (const NativeArgument& each : frame.arguments)
    arguments.push_back(each.name + "=" +
                        (each.value.empty() ? "<optimized out>" : view.out.shown(each.value)));
  return fmt::format("{} {}({}){}", frame.module, frame.function, fmt::join(arguments, ", "),
                     frame.line ? fmt::format(" at {}:{}", frame.file, *frame.line) : "");
}

void drawNativeFrame(const StackView& view, const answers::NativeStack& stack, size_t index) {
  const NativeFrame& frame = stack.frames[index];
  view.out->print(
      "\t{:#018x} {}{}{}", frame.pc,
      frame.line || frame.inlined ? describeSource(view, frame) : describeNativeCode(stack, frame),
      frame.inlined ? " [inlined]" : "", frame.guessed ? " [guessed]" : "");
  if (frame.repeats == 0 ||
      (index + 1 < stack.frames.size() && stack.frames[index + 1].repeats == frame.repeats))
    return;
  size_t count = 1;
  while (count <= index && stack.frames[index - count].repeats == frame.repeats) ++count;
  view.out->print<Style::alert>("\t... a recursion: the {} above, {} times",
                                countOf(count, "frame"), withCommas(frame.repeats));
}

void drawJavaFrame(const StackView& view, const Frame& frame, const Thread* thread, bool isTop) {
  const Canvas& out = view.out;
  out->line("\tat " + describeFrame(frame) + frameMarks(frame, view.withDetail));
  if (thread == nullptr) return;
  const std::string_view verb = wordsOf(*thread).lockVerb;
  if (isTop && !thread->awaitedClass.empty())
    out->line("\t- waiting on the Class initialization monitor for " + thread->awaitedClass);
  if (isTop && thread->waitObject != 0 && !verb.empty())
    out->print("\t- {} {}", verb, view.describeLock(thread->waitObject));
  for (const Address object : frame.lockedObjects)
    out->line("\t- locked " + view.describeLock(object));
}

std::string_view keyOf(Awaited awaited) {
  constexpr std::array<std::string_view, 7> kKeys = {"monitor",
                                                     kSynchronizerKind,
                                                     kSynchronizerKind,
                                                     kSynchronizerKind,
                                                     "class_initialization",
                                                     "join",
                                                     "mutex"};
  return kKeys.at(static_cast<size_t>(awaited));
}

/// In jstack's words, where it has any: what it waits for, and what the next thread is to that.
std::pair<std::string, std::string_view> describeAwaited(const StackView& view,
                                                         const DeadlockedThread& each) {
  switch (each.awaited) {
    case Awaited::monitor:
      return {"to lock monitor " + view.describeLock(each.lock), "which is held by"};
    case Awaited::readers:
      return {"for the write lock " + view.describeLock(each.lock), "whose read lock is held by"};
    case Awaited::firstWriter:
      return {"for the read lock " + view.describeLock(each.lock), "behind the writer"};
    case Awaited::initialization:
      return {"for the initialization of " + each.thread->awaitedClass, "which is being run by"};
    case Awaited::threadEnd: return {"in Thread.join()", "for the end of"};
    case Awaited::mutex:
      return {fmt::format("for pthread mutex <{:#018x}>", each.lock), "which is held by"};
    case Awaited::synchronizer: break;
  }
  return {"for ownable synchronizer " + view.describeLock(each.lock), "which is held by"};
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
          {"type", Value::textOrNull(std::string(nameOf(frame.type)))},
          {"guessed", frame.guessed},
          {"tier", frame.tier},
          {"locked", Value::listOf(frame.lockedObjects, Value::address)}};
}

Value nativeFramesValue(const Canvas& out, const std::vector<NativeFrame>& frames) {
  const auto argument = [&](const NativeArgument& each) {
    return Value::Record{{"name", each.name}, {"value", Value::textOrNull(out.shown(each.value))}};
  };
  return Value::listOf(frames, [&](const NativeFrame& frame) {
    return Value::Record{
        {"pc", Value::Hex{frame.pc}},
        {"module", Value::textOrNull(frame.module)},
        {"symbol", Value::textOrNull(frame.symbol)},
        {"module_offset", frame.module.empty() ? Value() : Value(Value::Hex{frame.moduleOffset})},
        {"guessed", frame.guessed},
        {"file", Value::textOrNull(frame.file)},
        {"line", frame.line},
        {"inlined", frame.inlined},
        {"arguments", Value::listOf(frame.arguments, argument)},
        {"repeats", std::max<uint64_t>(frame.repeats, 1)},
        {"java_frames_above", frame.javaFrames}};
  });
}

Value safepointValue(const Safepoint& safepoint) {
  constexpr std::array kStates = {"none", "stopping", "stopped"};
  return Value::Record{{"state", kStates.at(static_cast<size_t>(safepoint.state))},
                       {"operation", Value::textOrNull(safepoint.operation)}};
}

std::string describeSafepoint(const Safepoint& safepoint) {
  if (safepoint.state == Safepoint::State::none) return {};
  return fmt::format("{}{}{}",
                     safepoint.state == Safepoint::State::stopping ? "stopping the Java threads"
                                                                   : "the Java threads are stopped",
                     safepoint.operation.empty() ? "" : ", for ", safepoint.operation);
}

Value deadlocksValue(const std::vector<Deadlock>& cycles, const answers::LockClasses& lockClasses) {
  const auto nameOfWaiter = [](const DeadlockedThread& each) { return each.thread->name; };
  const auto lockOfWaiter = [&](const DeadlockedThread& each) {
    return Value::Record{
        {"object", Value::Hex{each.lock}},
        {"class", each.lockIsObject() ? Value::textOrNull(lockClasses.at(each.lock)) : Value()},
        {"kind", keyOf(each.awaited)}};
  };
  return Value::listOf(cycles, [&](const Deadlock& deadlock) {
    return Value::Record{{"threads", Value::listOf(deadlock, nameOfWaiter)},
                         {"locks", Value::listOf(deadlock, lockOfWaiter)}};
  });
}

std::string StackView::describeLock(Address object) const {
  const std::string& name = lockClasses.at(object);
  return fmt::format("<{:#018x}> (a {})", object, name.empty() ? "damaged object" : name);
}

void StackView::heading(const Thread& thread) const {
  if (!hasJavaState(thread))
    return out->print<Style::heading>("\"{}\" {} tid={:#018x} nid={:#x}", thread.name,
                                      nameOf(thread.kind), thread.address, thread.nativeId);
  const WaitWords words = wordsOf(thread);
  const std::string identity =
      fmt::format(" #{}{}{} prio={}", thread.javaId, thread.isVirtual ? " virtual" : "",
                  thread.daemon ? " daemon" : "", thread.priority);
  out->print<Style::heading>(
      "\"{}\"{} tid={:#018x}{}{}{}", thread.name, thread.hasIdentity ? identity : "",
      thread.address,
      thread.nativeId == 0 && !thread.isVirtual ? "" : fmt::format(" nid={:#x}", thread.nativeId),
      thread.hasState ? " " : "", thread.hasState ? words.activity : "");
  if (thread.hasState)
    out->print("   java.lang.Thread.State: {}{}", nameOf(thread.state), words.stateDetail);
}

void StackView::frames(const std::vector<Frame>& stack, const Thread* thread) const {
  mergedFrames(stack, thread, {});
}

void StackView::mergedFrames(const std::vector<Frame>& stack, const Thread* thread,
                             const answers::NativeStack& native, size_t maxNative) const {
  size_t next = 0;
  const auto drawNativeInside = [&](size_t javaFrames) {
    const size_t first = next;
    for (; next < native.frames.size() && native.frames[next].javaFrames <= javaFrames; ++next)
      if (next < maxNative) drawNativeFrame(*this, native, next);
    if (first <= maxNative) drawOmittedFrames(out, next, maxNative);
  };
  for (size_t index = 0; index < std::min(stack.size(), maxFrames); ++index) {
    drawNativeInside(index);
    drawJavaFrame(*this, stack[index], thread, index == 0);
  }
  drawOmittedFrames(out, stack.size(), maxFrames);
  // Under a limit, the frames that started the thread are not worth their lines.
  if (stack.empty() || (stack.size() <= maxFrames && maxNative == SIZE_MAX))
    drawNativeInside(SIZE_MAX);
  if (native.frames.size() >= Unwinder::kMaxFrames && maxNative == SIZE_MAX)
    out->print<Style::faint>("\t(the native frames are cut at {})",
                             withCommas(Unwinder::kMaxFrames));
}

void StackView::deadlock(const Deadlock& cycle) const {
  out->line("Found one Java-level deadlock:", Style::alert);
  out->line("=============================");
  for (size_t index = 0; index < cycle.size(); ++index) {
    const DeadlockedThread& each = cycle[index];
    out->print("\"{}\":", each.thread->name);
    const auto [what, relation] = describeAwaited(*this, each);
    out->print("  waiting {}{},", what,
               each.thread->state == ThreadState::timedWaiting ? " with a timeout" : "");
    out->print("  {} \"{}\"", relation, cycle[(index + 1) % cycle.size()].thread->name);
  }
  out->line();
}

}  // namespace jddr
