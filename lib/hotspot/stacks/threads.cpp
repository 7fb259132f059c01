#include <fmt/format.h>

#include "hotspot/activity/hotspot_activity.h"
#include "hotspot/classes/metadata.h"
#include "hotspot/parts.h"
#include "hotspot/stacks/frame_values.h"
#include "hotspot/stacks/hotspot_threads.h"
#include "structures/hotspot/code_cache.h"

namespace jddr::hotspot {
namespace execution {
namespace {

std::optional<int> tierOf(const NMethodPointer& compiled) {
  constexpr int kHighestTier = 4;
  const auto tier = compiled._comp_level();
  if (!tier) return std::nullopt;
  if (*tier < 1 || *tier > kHighestTier)
    throw CorruptData(compiled.address(), "no compiler has the tier {}", tier->value());
  return tier->value();
}

}  // namespace

HotSpotThreads::HotSpotThreads(const Jvm& jvm, Diagnostics& damage)
    : runtime_(jvm), threads_(readPlatformThreads(runtime_, damage)) {}

Stack HotSpotThreads::stackOf(const Thread& thread, Diagnostics& diagnostics) const {
  if (!thread.isVirtual) return walkThread(runtime_, thread, diagnostics);
  if (thread.carrier != 0) {
    Diagnostics damage;
    Stack stack = walkThread(runtime_, thread, damage);
    // While it is being mounted or unmounted, its frames are still in the heap.
    if (keepContinuation(stack)) return stack;
    diagnostics.merge(damage);
    if (!damage.complete()) return stack;
  }
  return walkUnmounted(runtime_, thread, diagnostics);
}

const Frame& HotSpotThreads::describe(const Method& method) const {
  const std::scoped_lock lock(mutex_);
  if (const auto known = descriptions_.find(method.address); known != descriptions_.end())
    return known->second;
  const hotspot::InstanceKlassPointer holder(runtime_.context, method.holder);
  const Class* klass = runtime_.classes.byAddress(method.holder);
  return descriptions_[method.address] = {.className = klass ? klass->name : nameOf(holder),
                                          .method = utf8FromModified(method.name),
                                          .descriptor = utf8FromModified(method.descriptor),
                                          .file = sourceFileOf(holder),
                                          .hidden = method.isHidden(),
                                          .classAddress = method.holder,
                                          .methodAddress = method.address};
}

std::vector<Frame> HotSpotThreads::frames(const Thread& thread, Diagnostics& diagnostics) const {
  const Stack stack = stackOf(thread, diagnostics);
  const FrameValues values(runtime_, stack);
  const std::string subject = fmt::format("a frame of thread \"{}\"", thread.name);
  std::vector<Frame> frames(stack.activations.size());
  for (size_t index = 0; index < frames.size(); ++index) {
    const Activation& activation = stack.activations[index];
    const StackFrame& physical = stack.frames[activation.frame];
    Frame& frame = frames[index];
    diagnostics.attempt(subject, [&] {
      frame = describe(*activation.method);
      if (activation.type != FrameType::native) {
        frame.bci = std::max(activation.scope.bci, 0);
        frame.line = activation.method->lineAt(static_cast<unsigned>(*frame.bci));
      }
      frame.lockedObjects = values.lockedBy(activation);
      if (physical.kind == StackFrame::Kind::compiled)
        frame.tier = tierOf({runtime_.context, physical.blob.address()});
    });
    frame.type = activation.type;
    frame.guessed = physical.guessed;
    frame.hidden |= physical.entersContinuation();
    frame.pc = physical.position.pc;
    frame.sp = physical.position.sp;
  }
  // A frame lists a monitor as soon as it starts to enter it.
  if (thread.waitKind == WaitKind::monitorEnter && !frames.empty())
    std::erase(frames.front().lockedObjects, thread.waitObject);
  return frames;
}

std::vector<std::vector<FrameSlot>> HotSpotThreads::slots(const Thread& thread,
                                                          Diagnostics& diagnostics) const {
  const Stack stack = stackOf(thread, diagnostics);
  const FrameValues values(runtime_, stack);
  const std::string subject = fmt::format("a frame of thread \"{}\"", thread.name);
  std::vector<std::vector<FrameSlot>> slots(stack.activations.size());
  for (size_t index = 0; index < slots.size(); ++index)
    diagnostics.attempt(subject, [&] { slots[index] = values.slotsOf(index); });
  return slots;
}

std::vector<NativeEntry> HotSpotThreads::nativeEntries(const Thread& thread) const {
  Diagnostics reportedWithItsFrames;
  const Stack stack = stackOf(thread, reportedWithItsFrames);
  std::vector<NativeEntry> entries;
  size_t inside = 0;
  for (size_t index = 0; index < stack.frames.size() && !runtime_.layout.hasBackChain; ++index) {
    while (inside < stack.activations.size() && stack.activations[inside].frame < index) ++inside;
    const StackFrame& frame = stack.frames[index];
    if (frame.kind != StackFrame::Kind::entry) continue;
    // The call stub and an upcall's stub both keep a frame pointer.
    const Address sp = runtime_.slot(frame.position.fp, 2);
    const auto pc = runtime_.memory.tryReadWord(runtime_.slot(sp, -1));
    const auto fp = runtime_.memory.tryReadWord(runtime_.slot(sp, -2));
    if (pc && fp) entries.push_back({inside, sp, Registers{*pc & runtime_.layout.pcMask, sp, *fp}});
  }
  return entries;
}

DumpCause findDumpCause(const Runtime& runtime, const std::vector<Thread>& /*threads*/,
                        Diagnostics& diagnostics) {
  return activity::findCause(runtime.jvm, Unwinder(runtime.memory), diagnostics);
}

}  // namespace execution

std::unique_ptr<Threads> readThreads(const Jvm& jvm, Diagnostics& damage) {
  if (!hasMadeHeap(jvm.context()))
    throw Unanswerable("the VM was still starting, and had no Java threads; try 'crash'");
  return std::make_unique<execution::HotSpotThreads>(jvm, damage);
}

}  // namespace jddr::hotspot
