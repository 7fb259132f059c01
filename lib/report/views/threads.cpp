#include <fmt/format.h>

#include "base/text.h"
#include "report/views/stacks.h"
#include "report/views/views.h"

namespace jddr {
namespace {

using answers::ThreadStack;

constexpr size_t kNamesPerGroup = 8;

Value stateValue(const Thread& thread) {
  return hasJavaState(thread) && thread.hasState ? Value(nameOf(thread.state)) : Value();
}

Value threadValue(const Canvas& out, const ThreadStack& stack) {
  const Thread& thread = stack.thread;
  const answers::NativeStack native = stack.unwind ? stack.unwind() : answers::NativeStack();
  Value::Record record{{"name", thread.name},
                       {"state", stateValue(thread)},
                       {"kind", nameOf(thread.kind)},
                       {"id", thread.hasIdentity ? Value(thread.javaId) : Value()},
                       {"native_id", thread.nativeId == 0 ? Value() : Value(thread.nativeId)},
                       {"daemon", thread.hasIdentity ? Value(thread.daemon) : Value()},
                       {"priority", thread.hasIdentity ? Value(thread.priority) : Value()},
                       {"virtual", thread.isVirtual},
                       {"address", Value::address(thread.address)},
                       {"object", Value::address(thread.object)},
                       {"carrier", Value::address(thread.carrier)},
                       {"waiting_for", Value::address(thread.waitObject)},
                       {"waiting_for_class", Value::textOrNull(thread.awaitedClass)},
                       {"frames", Value::listOf(stack.frames, frameRecord)},
                       {"native_frames", nativeFramesValue(out, native.frames)}};
  if (stack.retainedBytes) record.emplace_back("retained_bytes", *stack.retainedBytes);
  return record;
}

Value drawGroup(const StackView& view, const std::vector<ThreadStack>& stacks,
                const std::vector<size_t>& group, bool withNative) {
  const ThreadStack& first = stacks[group.front()];
  std::string names;
  for (const size_t each : firstOf(group, kNamesPerGroup))
    names += fmt::format("{}\"{}\"", names.empty() ? "" : ", ", stacks[each].thread.name);
  if (group.size() > kNamesPerGroup) names += ", ...";
  const bool isJava = hasJavaState(first.thread);
  view.out->print<Style::heading>("{}, {}: {}", countOf(group.size(), "thread"),
                                  !isJava                 ? nameOf(first.thread.kind)
                                  : first.thread.hasState ? nameOf(first.thread.state)
                                                          : "of unknown state",
                                  names);
  answers::NativeStack native;
  if ((withNative || !isJava) && first.unwind) native = first.unwind();
  for (NativeFrame& frame : native.frames)
    if (group.size() > 1) frame.arguments.clear();  // They are the first thread's alone.
  view.mergedFrames(first.frames, group.size() == 1 ? &first.thread : nullptr, native);
  view.out->line();
  return Value::Record{
      {"state", stateValue(first.thread)},
      {"threads", Value::listOf(group, [&](size_t each) { return stacks[each].thread.name; })},
      {"frames", Value::listOf(first.frames, frameRecord)},
      {"native_frames", nativeFramesValue(view.out, native.frames)}};
}

void drawStack(const StackView& view, const ThreadStack& stack, bool withNative) {
  view.heading(stack.thread);
  if (stack.retainedBytes) view.out->line("   Retains " + humanBytes(*stack.retainedBytes));
  withNative = withNative || !hasJavaState(stack.thread);
  if (withNative && !stack.unwind)
    view.out->line("\t(the dump has no registers for this thread)", Style::faint);
  view.mergedFrames(stack.frames, &stack.thread,
                    withNative && stack.unwind ? stack.unwind() : answers::NativeStack());
  view.out->line();
}

Value drawLocal(const Canvas& out, const answers::Local& slot) {
  const std::string summary = out.shown(slot.summary);
  std::string value = slot.isReference && slot.value == 0 ? "null" : hex(slot.value);
  // An int fills half a slot, and only the method's code knows whether this is one.
  if (!slot.isReference && slot.value > 9 && slot.value <= UINT32_MAX)
    value += fmt::format(" ({})", static_cast<int32_t>(slot.value));
  for (const std::string& part : {slot.className, summary})
    if (!part.empty()) value += " " + part;
  out->print("    {}{:10}  {}{}{}{}",
             slot.address == 0 && slot.role.ends_with("local")
                 ? ""
                 : fmt::format("{:#014x}  ", slot.address),
             slot.role, slot.name, slot.name.empty() ? "" : " = ", value,
             slot.guessed ? " [guessed]" : "");
  return Value::Record{{"role", slot.role},
                       {"name", Value::textOrNull(slot.name)},
                       {"address", Value::address(slot.address)},
                       {"value", Value::Hex{slot.value}},
                       {"reference", slot.isReference},
                       {"class", Value::textOrNull(slot.className)},
                       {"summary", Value::textOrNull(summary)},
                       {"guessed", slot.guessed}};
}

Value drawLock(const StackView& view, const answers::Locks& locks, const Monitor& lock) {
  const Canvas& out = view.out;
  out->print<Style::heading>("{}, {}", view.describeLock(lock.object), lock.kind);
  if (lock.owner != 0) {
    out->print("  held by \"{}\"{}", locks.threadNames.at(lock.owner),
               lock.entries > 1 ? fmt::format(", {} times", lock.entries) : "");
  }
  Value::List waiters;
  const auto drawWaiters = [&](std::string_view verb, const std::vector<Address>& objects) {
    return Value::listOf(objects, [&](Address object) {
      out->print("  {} by \"{}\"", verb, locks.threadNames.at(object));
      return waiters.emplace_back(locks.threadNames.at(object));
    });
  };
  const Value blocked = drawWaiters("wanted", lock.blocked);
  const Value waiting = drawWaiters("waited on", lock.waiting);
  out->line();
  return Value::Record{
      {"object", Value::Hex{lock.object}},
      {"class", Value::textOrNull(view.lockClasses.at(lock.object))},
      {"owner", lock.owner == 0 ? Value() : Value(locks.threadNames.at(lock.owner))},
      {"waiters", waiters},
      {"kind", lock.kind},
      {"entries", lock.entries},
      {"blocked", blocked},
      {"waiting", waiting}};
}

}  // namespace

void draw(const Canvas& out, answers::ThreadDump threads) {
  const auto stacks = std::make_shared<const std::vector<ThreadStack>>(std::move(threads.stacks));
  out->set("threads", Value::LazyList{stacks->size(), [out, stacks](size_t index) {
                                        return threadValue(out, (*stacks)[index]);
                                      }});
  const answers::ThreadsQuery& query = threads.query;
  const StackView view{out, threads.deadlocks.lockClasses,
                       query.showFrames == 0 ? SIZE_MAX : query.showFrames, query.showDetail};
  out->print("Full thread dump {}:", threads.vm);
  if (query.withOthers) {
    const std::string pause = describeSafepoint(threads.safepoint);
    out->line("Safepoint: " + (pause.empty() ? "none" : pause));
    out->set("safepoint", safepointValue(threads.safepoint));
  }
  out->line();
  if (query.grouped) {
    out->list("groups", threads.groups,
              [&](const auto& group) { return drawGroup(view, *stacks, group, query.showNative); });
  } else {
    for (const ThreadStack& stack : *stacks) drawStack(view, stack, query.showNative);
  }
  if (stacks->size() != threads.total)
    out->print<Style::faint>("({} of {})", withCommas(stacks->size()),
                             countOf(threads.total, "thread"));
  for (const Deadlock& cycle : threads.deadlocks.cycles) view.deadlock(cycle);
  if (threads.omitsVirtual)
    out->line("(the program also uses virtual threads; --virtual shows them)", Style::faint);
}

void draw(const Canvas& out, const answers::Frames& frames) {
  const auto drawFrame = [&](const answers::FrameDetail& frame) {
    out->print<Style::heading>(
        "#{} {}{}", frame.number, describeFrame(frame),
        frame.type == FrameType::unrecorded ? "" : fmt::format(" [{}]", nameOf(frame.type)));
    Value::Record record = frameRecord(frame);
    record.emplace_back("number", frame.number);
    record.emplace_back("slots", Value::listOf(frame.locals, std::bind_front(drawLocal, out)));
    return record;
  };
  StackView{out}.heading(frames.thread);
  out->setAll(
      {{"thread", frames.thread.name}, {"frames", Value::listOf(frames.frames, drawFrame)}});
}

void draw(const Canvas& out, const answers::Locks& locks) {
  const StackView view{out, locks.lockClasses};
  out->list("locks", locks.locks, [&](const Monitor& lock) { return drawLock(view, locks, lock); });
  out->line(countOf(locks.total, "lock") + " held or waited for.");
}

void draw(const Canvas& out, const answers::Deadlocks& deadlocks) {
  out->set("deadlocks", deadlocksValue(deadlocks.cycles, deadlocks.lockClasses));
  const StackView view{out, deadlocks.lockClasses};
  for (const Deadlock& cycle : deadlocks.cycles) {
    view.deadlock(cycle);
    for (const DeadlockedThread& each : cycle)
      drawStack(view, {*each.thread, deadlocks.frames.at(each.thread)}, false);
  }
  out->line(deadlocks.cycles.empty()
                ? "Found no deadlock."
                : "Found " + countOf(deadlocks.cycles.size(), "deadlock") + ".");
}

}  // namespace jddr
