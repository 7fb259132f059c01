#include <map>

#include "openj9/containers/containers.h"
#include "openj9/locks/monitors.h"

namespace jddr::openj9::stacks {
namespace {

/// Where a frame keeps the objects that it has locked.
std::vector<Address> monitorSlotsOf(const StackFrame& frame) {
  std::vector<Address> slots;
  if (frame.method == nullptr || frame.kind == FrameKind::prologue) return slots;
  if (frame.body != nullptr) {
    const std::optional<code::StackMap> map = frame.body->stackMapAt(frame.pc);
    for (size_t bit = 0; map && bit < map->liveMonitors.size() * 8; ++bit) {
      if (code::hasBit(map->liveMonitors, bit) && code::hasBit(frame.monitorMask, bit))
        slots.push_back(frame.body->mappedSlot(frame.base, bit));
    }
    return slots;
  }
  const code::RomMethod& rom = frame.method->rom();
  if (!rom.isSynchronized() || frame.invisible) return slots;
  if (frame.isInterpreted()) return {frame.base + rom.context().wordSize()};
  if (frame.kind != FrameKind::jniNative) return slots;
  return {rom.isStatic() ? frame.method->owner().classObjectEA().address() : frame.arg0};
}

/// Each record of a monitorenter is an interpreted frame's. The top of a running stack is unsure.
void checkRecordsHaveFrames(const Context& context, const Stack& stack) {
  if (runningFrameOf(stack) != nullptr || stack.damage || !stack.doubt.empty() ||
      std::ranges::any_of(stack.frames, &StackFrame::guessed))
    return;
  forEachLinked(
      J9MonitorEnterRecordPointer(context, stack.top.monitorRecords),
      &J9MonitorEnterRecordPointer::next, [&](const J9MonitorEnterRecordPointer& record) {
        const Address arg0 = stack.top.range.end - record.arg0EA().address();
        if (std::ranges::find(stack.frames, arg0, &StackFrame::arg0) == stack.frames.end())
          throw CorruptData(record.address(), "one belongs to no frame");
      });
}

}  // namespace

std::vector<J9MonitorEnterRecordPointer> monitorRecordsOf(const Context& context,
                                                          const StackTop& top) {
  std::vector<J9MonitorEnterRecordPointer> records;
  for (const Address first : {top.monitorRecords, top.jniMonitorRecords}) {
    forEachLinked(J9MonitorEnterRecordPointer(context, first), &J9MonitorEnterRecordPointer::next,
                  [&](const J9MonitorEnterRecordPointer& each) { records.push_back(each); });
  }
  return records;
}

std::vector<std::vector<Address>> readHeldMonitors(const Jvm& jvm, const Stack& stack,
                                                   Diagnostics& diagnostics) {
  // A record names its frame by the distance from the stack's end, since stacks move as they grow.
  std::multimap<Address, Address> recordedSlots;
  diagnostics.attempt("the monitors that a thread has entered", [&] {
    for (const J9MonitorEnterRecordPointer& record : monitorRecordsOf(jvm.context(), stack.top)) {
      recordedSlots.emplace(stack.top.range.end - record.arg0EA().address(),
                            record.objectEA().address());
    }
  });

  diagnostics.attempt("the monitors that a thread has entered",
                      [&] { checkRecordsHaveFrames(jvm.context(), stack); });

  std::vector<std::vector<Address>> held;
  held.reserve(stack.frames.size());
  for (const StackFrame& frame : stack.frames) {
    std::vector<Address>& objects = held.emplace_back();
    const auto add = [&](Address slot) {
      const Address object = jvm.objects().decodeHandle(jvm.memory().readWord(slot));
      const bool isInHeap = object != 0 && !stack.top.range.contains(object);
      if (isInHeap && std::ranges::count(objects, object) == 0) objects.push_back(object);
    };
    diagnostics.attempt("the monitors that a frame has entered", [&] {
      if (frame.body == nullptr && frame.method != nullptr) {
        const auto [first, end] = recordedSlots.equal_range(frame.arg0);
        for (auto each = first; each != end; ++each) add(each->second);
      }
      if (&frame != runningFrameOf(stack) || frame.base != frame.sp)
        for (const Address slot : monitorSlotsOf(frame)) add(slot);
    });
  }
  return held;
}

}  // namespace jddr::openj9::stacks
