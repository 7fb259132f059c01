#include <fmt/format.h>

#include <unordered_set>

#include "base/text.h"
#include "hotspot/stacks/frame_reader.h"
#include "hotspot/stacks/hotspot_threads.h"
#include "jdk/thread_object.h"
#include "structures/hotspot/java_threads.h"
#include "structures/hotspot/methods.h"

namespace jddr::hotspot::execution {
namespace {

constexpr std::string_view kChunkClass = "jdk.internal.vm.StackChunk";
constexpr JavaField kLastChunk{kContinuationClass, "tail"}, kChunkParent{kChunkClass, "parent"};
constexpr JavaField kChunkSp{kChunkClass, "sp"}, kChunkSize{kChunkClass, "size"};
constexpr JavaField kChunkFlags{kChunkClass, "flags"};
// JDK 23 replaced the size of the last frame's arguments by the place where they start.
constexpr JavaField kChunkBottom{kChunkClass, "bottom", "argsize"};

class StackWalker {
 public:
  explicit StackWalker(const Runtime& runtime) : runtime_(runtime) {}

  template <class Walk>
  Stack collect(const std::string& subject, Diagnostics& diagnostics, const Walk& walk) {
    try {
      walk();
    } catch (const CorruptData& damage) {
      diagnostics.add(damage.address(),
                      fmt::format("the stack of {} stops after {}: {}", subject,
                                  countOf(stack_.activations.size(), "frame"), damage.what()));
    }
    if (undescribed_)
      diagnostics.add(*undescribed_, "in the stack of " + subject +
                                         ", a compiled method has no record of a call that it "
                                         "makes, so frames inlined there may be missing");
    return std::move(stack_);
  }

  void addThread(const Thread& thread) {
    const FrameReader reader(runtime_, thread.javaStack, thread.address);
    const JavaThreadPointer javaThread(runtime_.context, thread.address);
    colors_ = runtime_.colorsOf(thread.address);
    auto position = reader.anchoredAt(javaThread._anchor().address());
    if (!position && javaThread._thread_state() == JavaThreadState::inJava(runtime_.context))
      position = addRunningFrame(reader, thread);
    else if (!position && mustHaveFrames(javaThread, thread))
      throw CorruptData(thread.address, "the VM's record of its last Java frame is lost");
    while (position) {
      if (reader.isReturnBarrier(position->pc)) position = addFrozenCallers(reader, position->sp);
      addOnStack(reader.frameAt(*position));
      position = reader.callerOf(stack_.frames.back());
    }
  }

  void addContinuation(const Object& continuation) {
    std::unordered_set<Address> seen;
    for (auto chunk = runtime_.reader.follow(continuation, kLastChunk); chunk;
         chunk = runtime_.reader.follow(*chunk, kChunkParent)) {
      if (!seen.insert(chunk->address).second)
        throw CorruptData(chunk->address, "its stack chunks form a cycle");
      addChunk(*chunk);
    }
  }

  void addChunk(const Object& chunk) {
    constexpr int64_t kHasBitmap = 1 << 4;  // oops/stackChunkOop.hpp
    const auto number = [&](const JavaField& field) {
      return runtime_.reader.get(chunk, field).integer();
    };
    const Address start = chunk.address + chunk.klass->instanceBytes;
    int64_t bottom = number(kChunkBottom);
    if (fieldOf(runtime_.classes, *chunk.klass, kChunkBottom).name == kChunkBottom.alias)
      bottom = number(kChunkSize) - bottom;
    if (number(kChunkSp) >= bottom) return;
    if (runtime_.layout.hasBackChain)
      throw CorruptData(chunk.address, "frozen frames can be read on x86-64 and aarch64 only");
    const bool narrowed =
        (number(kChunkFlags) & kHasBitmap) != 0 && runtime_.objects.layout().references.bytes == 4;

    const Address end = runtime_.slot(start, bottom);
    const FrameReader reader(runtime_, {start, chunk.address + chunk.bytes}, 0);
    for (FramePosition position = reader.returningTo(runtime_.slot(start, number(kChunkSp)));;) {
      StackFrame frame = reader.frameAt(position);
      frame.narrowed = narrowed;
      add(frame);
      const bool isLast =
          frame.kind == StackFrame::Kind::interpreted
              ? runtime_.slot(frame.interpreter.locals, 1) >= end
              : runtime_.slot(position.unextendedSp + frame.blob.frameBytes, 2) >= end;
      if (isLast) return;
      position = reader.callerOf(frame).value_or(FramePosition());
    }
  }

 private:
  /// Only Java code waits as Java sees it, and a thread that leaves its last frame clears the pc.
  bool mustHaveFrames(const JavaThreadPointer& javaThread, const Thread& thread) const {
    return thread.state == ThreadState::waiting || thread.state == ThreadState::timedWaiting ||
           (javaThread._anchor()._last_Java_pc() != 0 &&
            javaThread._thread_state() == JavaThreadState::inNative(runtime_.context));
  }

  void addOnStack(StackFrame frame) {
    frame.color = colors_.ofFrame(frame.position.sp);
    add(frame);
  }

  void add(const StackFrame& frame) {
    if (stack_.frames.size() == kMaxFrames || stack_.activations.size() >= kMaxFrames)
      throw CorruptData(frame.position.sp, "no real stack is deeper");
    const size_t index = stack_.frames.size();
    stack_.frames.push_back(frame);
    if (frame.method == nullptr) return;
    if (frame.kind != StackFrame::Kind::compiled) {
      const FrameType type = frame.method->isNative() ? FrameType::native : FrameType::interpreted;
      stack_.activations.push_back(
          {index, frame.method, type, {.bci = static_cast<int>(frame.interpreter.bci)}});
      return;
    }
    if (frame.guessed && !stack_.registers && index > 0 && stack_.frames[index - 1].method)
      undescribed_ = frame.blob.address();
    // A record marks the end of its instructions, so a running pc belongs to the one after it.
    const bool atRunningPc = frame.running && stack_.registers->pc == frame.position.pc;
    const Address pc = frame.position.pc + (atRunningPc && frame.guessed ? 1 : 0);
    for (const Scope& scope : CompiledMethod(runtime_.context, frame.blob).scopesAt(pc))
      stack_.activations.push_back(
          {index, &runtime_.method(scope.method), FrameType::inlined, scope});
    stack_.activations.back().type = FrameType::compiled;
  }

  std::optional<FramePosition> addRunningFrame(const FrameReader& reader, const Thread& thread) {
    stack_.registers = interruptedRegisters(runtime_, thread);
    if (!stack_.registers)
      throw CorruptData(thread.address, "it was running, and the dump lacks its registers");
    const auto frame = findRunningFrame(reader, *stack_.registers);
    if (!frame)
      throw CorruptData(stack_.registers->sp, "it was running, and its registers lead to no frame");
    addOnStack(*frame);
    return reader.callerOf(*frame);
  }

  // A mounted continuation is thawed a few frames at a time. The frame that entered it lies just
  // above them, past their stack arguments. vmStructs does not lead to it, so the stack is
  // searched upwards for a frame of enterSpecial's size that returns into the code cache and has a
  // Continuation in its first words (continuationEntry.hpp). Only arguments lie in between, and
  // they hold no return address.
  FramePosition addFrozenCallers(const FrameReader& reader, Address sp) {
    constexpr uint64_t kAlignment = 16;
    constexpr uint64_t kMaxArgumentBytes = 1 << 20;
    const CodeBlob enter = enterCode();
    const Address end = std::min(sp + kMaxArgumentBytes, reader.stack().end - enter.frameBytes);
    for (Address entry = alignUp(sp, kAlignment); entry < end; entry += kAlignment) {
      const Address pc = reader.returningTo(entry + enter.frameBytes).pc;
      if (!runtime_.code.contains(pc & runtime_.layout.pcMask)) continue;
      for (const int index : {1, 2}) {
        const auto object =
            runtime_.probe(runtime_.objectIn(runtime_.slot(entry, index), colors_.ofFrame(entry)));
        if (!object || !object->klass->extends(kContinuationClass)) continue;
        runtime_.context.noteRecognised("the frame that entered a continuation, on its stack");
        addContinuation(*object);
        return {enter.code.start, entry, 0, entry};
      }
    }
    throw CorruptData(sp, "the frame that entered a continuation is missing");
  }

  CodeBlob enterCode() const {
    const Context& context = runtime_.context;
    for (const Class* klass : runtime_.classes.named(kContinuationClass)) {
      for (const Address method : methodsOf(context, klass->address)) {
        if (runtime_.method(method).name != "enterSpecial") continue;
        if (const auto blob =
                runtime_.code.blobAt(MethodPointer(context, method)._code().address()))
          return *blob;
      }
    }
    throw CorruptData(0, "the code of {}.enterSpecial is missing", kContinuationClass);
  }

  const Runtime& runtime_;
  StackColors colors_;
  Stack stack_;
  std::optional<Address> undescribed_;
};

std::string subjectOf(const Thread& thread) { return fmt::format("thread \"{}\"", thread.name); }

}  // namespace

Stack walkThread(const Runtime& runtime, const Thread& thread, Diagnostics& diagnostics) {
  StackWalker walker(runtime);
  return walker.collect(subjectOf(thread), diagnostics, [&] { walker.addThread(thread); });
}

Stack walkUnmounted(const Runtime& runtime, const Thread& thread, Diagnostics& diagnostics) {
  StackWalker walker(runtime);
  return walker.collect(subjectOf(thread), diagnostics, [&] {
    if (const auto continuation = continuationOf(runtime.reader, thread.object))
      walker.addContinuation(*continuation);
  });
}

Stack walkChunk(const Runtime& runtime, const Object& chunk, Diagnostics& diagnostics) {
  StackWalker walker(runtime);
  return walker.collect("a continuation", diagnostics, [&] { walker.addChunk(chunk); });
}

bool keepContinuation(Stack& stack) {
  for (size_t index = stack.frames.size(); index-- > 0;) {
    if (!stack.frames[index].entersContinuation()) continue;
    stack.frames.resize(index);
    std::erase_if(stack.activations, [&](const Activation& each) { return each.frame >= index; });
    return true;
  }
  return false;
}

}  // namespace jddr::hotspot::execution
