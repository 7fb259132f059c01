#include "openj9/stacks/threads.h"

#include <fmt/format.h>

#include "openj9/locks/monitors.h"
#include "openj9/stacks/frame_slots.h"
#include "openj9/stacks/stack_walker.h"

namespace jddr::openj9 {
namespace stacks {
namespace {

FrameType typeOf(const StackFrame& frame) {
  if (frame.method->rom().isNative()) return FrameType::native;
  if (frame.kind == FrameKind::inlined) return FrameType::inlined;
  return frame.body != nullptr ? FrameType::compiled : FrameType::interpreted;
}

Frame toJavaFrame(const StackFrame& source, Diagnostics& diagnostics) {
  const code::Method& method = *source.method;
  Frame frame;
  frame.className = method.className();
  frame.method = method.name();
  frame.descriptor = method.descriptor();
  frame.file = method.sourceFile();
  frame.type = typeOf(source);
  frame.guessed = source.guessed;
  frame.hidden = method.isHidden() || source.kind == FrameKind::prologue;
  frame.classAddress = method.owner().address();
  frame.methodAddress = method.pointer().address();
  frame.pc = source.body != nullptr || source.isInterpreted() ? source.pc : 0;
  frame.sp = source.sp;
  if (source.body != nullptr && frame.type != FrameType::native)
    if (const auto level = source.body->metadata().hotness()) frame.tier = level->value();
  if (source.bci && frame.type != FrameType::native) {
    frame.bci = source.bci;
    diagnostics.attempt("a line number", [&] { frame.line = method.lineAt(*source.bci); });
  }
  return frame;
}

}  // namespace

J9Threads::J9Threads(const Jvm& jvm, Diagnostics& damage)
    : jvm_(jvm), code_(javaVm(jvm)), threads_(readPlatformThreads(jvm, damage)) {
  const Dump& dump = jvm.memory().dump();
  for (const NativeThread& each : dump.threads) registers_[each.id] = each.registers;
  damage.attempt("the VM's record of a crash", [&] {
    if (const std::optional<CrashRecord> crash = readCrashRecord(jvm)) {
      registers_[crash->nativeThreadId] = faultOf(dump, *crash).registers;
    } else {
      requestingThreadId_ = dumpingThreadId(jvm);
    }
  });
}

Stack J9Threads::walk(const Thread& thread) const {
  const Context& context = jvm_.context();
  if (thread.isVirtual && thread.carrier == 0)
    return walkStack(jvm_, code_, topOf(J9VMContinuationPointer(context, thread.address)));
  const J9VMThreadPointer vmThread(context, thread.address);
  if (const auto carried = mountedContinuation(vmThread); carried && !thread.isVirtual)
    return walkStack(jvm_, code_, topOf(*carried));
  const bool isRunning = mayBeRunning(vmThread);
  if (!isRunning || thread.nativeId == requestingThreadId_) {
    Stack saved = walkStack(jvm_, code_, topOf(vmThread));
    if (!isRunning || !saved.damage) return saved;
  }
  const auto registers = registers_.find(thread.nativeId);
  return walkRunningStack(jvm_, code_, vmThread,
                          registers == registers_.end() ? std::nullopt : registers->second);
}

Stack J9Threads::stackOf(const Thread& thread, Diagnostics& diagnostics) const {
  Stack stack;
  try {
    stack = walk(thread);
  } catch (const CorruptData& damage) {
    stack.damage = damage;
  }
  if (stack.damage) {
    diagnostics.add(stack.damage->address(),
                    fmt::format("the stack of \"{}\" stops after {} Java frames: {}", thread.name,
                                std::ranges::count_if(stack.frames, &StackFrame::isJava),
                                stack.damage->what()));
  } else if (!stack.doubt.empty() && std::ranges::any_of(stack.frames, &StackFrame::isJava)) {
    diagnostics.warn(
        fmt::format("the stack of \"{}\" is a guess: {}; -Xdump's request=exclusive stops threads "
                    "first",
                    thread.name, stack.doubt));
  }
  return stack;
}

std::vector<Frame> J9Threads::frames(const Thread& thread, Diagnostics& diagnostics) const {
  const Stack stack = stackOf(thread, diagnostics);
  std::vector<std::vector<Address>> held = readHeldMonitors(jvm_, stack, diagnostics);
  std::vector<Frame> frames;
  for (size_t index = 0; index < stack.frames.size(); ++index) {
    if (!stack.frames[index].isJava()) continue;
    frames.push_back(toJavaFrame(stack.frames[index], diagnostics));
    frames.back().lockedObjects = std::move(held[index]);
  }
  if (!frames.empty() && thread.waitKind == WaitKind::monitorEnter)
    std::erase(frames.front().lockedObjects, thread.waitObject);
  return frames;
}

std::vector<std::vector<FrameSlot>> J9Threads::slots(const Thread& thread,
                                                     Diagnostics& diagnostics) const {
  const Stack stack = stackOf(thread, diagnostics);
  std::vector<std::vector<FrameSlot>> lists(
      static_cast<size_t>(std::ranges::count_if(stack.frames, &StackFrame::isJava)));
  if (lists.empty()) return lists;
  std::vector<std::vector<FrameSlot>> own = readSlots(jvm_, code_, stack, diagnostics);
  const std::vector<uint32_t> indexes = javaFrameIndexes(stack);
  for (size_t frame = own.size(); frame-- != 0;)
    std::ranges::move(own[frame], std::back_inserter(lists[indexes[frame]]));
  return lists;
}

// Each call into Java leaves a frame on the Java stack, and a structure on the C stack.
std::vector<NativeEntry> J9Threads::nativeEntries(const Thread& thread) const {
  Diagnostics reportedWithItsFrames;
  const Stack stack = stackOf(thread, reportedWithItsFrames);
  std::vector<NativeEntry> entries;
  if (thread.isVirtual) return entries;
  auto storage = J9VMThreadPointer(jvm_.context(), thread.address).entryLocalStorage();
  size_t inside = 0;
  for (const StackFrame& frame : stack.frames) {
    if (frame.isJava()) ++inside;
    if (frame.kind != FrameKind::callIn || !jvm_.memory().has(storage.address())) continue;
    entries.push_back({inside, storage.address()});
    storage = storage.oldEntryLocalStorage();
  }
  return entries;
}

std::vector<Monitor> J9Threads::monitors(Diagnostics& diagnostics) const {
  return readMonitors(jvm_, *this, diagnostics);
}

std::vector<uint32_t> javaFrameIndexes(const Stack& stack) {
  // Any other frame serves the Java frame that called it; at the bottom, the one that it called.
  const auto count =
      static_cast<uint32_t>(std::ranges::count_if(stack.frames, &StackFrame::isJava));
  std::vector<uint32_t> indexes;
  indexes.reserve(stack.frames.size());
  uint32_t next = 0;
  for (const StackFrame& frame : stack.frames) {
    indexes.push_back(next);
    if (frame.isJava() && next + 1 < count) ++next;
  }
  return indexes;
}

}  // namespace stacks

std::unique_ptr<Threads> readThreads(const Jvm& jvm, Diagnostics& damage) {
  return std::make_unique<stacks::J9Threads>(jvm, damage);
}

}  // namespace jddr::openj9
