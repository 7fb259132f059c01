#include "native/recursion.h"

#include <algorithm>

namespace jddr {
namespace {

constexpr size_t kMaxCycleFrames = 32;
constexpr size_t kLeastTurns = 8;
constexpr uint64_t kMaxFrameWords = 1 << 14;

/// How many of the last frames repeat, at one stride, the frame that is `period` before them.
size_t repeatingFrames(const std::vector<NativeFrame>& frames, size_t period) {
  const uint64_t stride = frames.back().sp - frames[frames.size() - 1 - period].sp;
  size_t count = 0;
  for (size_t index = frames.size() - 1; index >= period && stride != 0; --index, ++count) {
    const NativeFrame& earlier = frames[index - period];
    if (earlier.repeats != 0 || earlier.guessed || !earlier.isCaller ||
        earlier.pc != frames[index].pc || frames[index].sp - earlier.sp != stride)
      break;
  }
  return count;
}

/// Where a frame's return address is kept: in its callee's frame, or on POWER just above that.
Address returnSlotOf(const AddressSpace& memory, const NativeFrame& frame, Address calleeSp) {
  const uint64_t word = memory.target().pointerSize;
  const uint64_t above = memory.target().architecture == Architecture::ppc64 ? 2 * word : -word;
  Address slot = frame.sp + above;
  for (uint64_t tried = 0; tried < kMaxFrameWords && slot >= calleeSp; ++tried, slot -= word)
    if (memory.tryReadWord(slot) == frame.pc) return slot;
  return 0;
}

uint64_t countFurtherTurns(const AddressSpace& memory, const std::vector<NativeFrame>& frames,
                           size_t period, uint64_t stride) {
  uint64_t turns = UINT64_MAX;
  for (size_t index = frames.size() - period; index < frames.size(); ++index) {
    const Address slot = returnSlotOf(memory, frames[index], frames[index - 1].sp);
    uint64_t count = 0;
    while (slot != 0 && count < turns &&
           memory.tryReadWord(slot + (count + 1) * stride) == frames[index].pc)
      ++count;
    turns = count;
  }
  return turns;
}

Registers advanced(Registers last, const Registers& turnBefore, uint64_t turns) {
  const uint64_t stride = last.sp - turnBefore.sp;
  // What did not move with the stack is unknown, until a later frame restores it.
  std::erase_if(last.all, [&](const Register& each) {
    return turnBefore.named(each.name) != each.value - stride;
  });
  for (Register& each : last.all) each.value += turns * stride;
  if (last.fp - turnBefore.fp == stride) last.fp += turns * stride;
  last.sp += turns * stride;
  return last;
}

}  // namespace

std::optional<Registers> foldRecursion(const AddressSpace& memory,
                                       std::vector<NativeFrame>& frames) {
  for (size_t period = 1; period <= kMaxCycleFrames && period * kLeastTurns <= frames.size();
       ++period) {
    // It is asked after each frame, so it meets a cycle at the end of a whole turn.
    if (repeatingFrames(frames, period) != period * (kLeastTurns - 1)) continue;
    const Registers& turnBefore = frames[frames.size() - 1 - period].registers;
    const uint64_t further =
        countFurtherTurns(memory, frames, period, frames.back().sp - turnBefore.sp);
    const Registers last = further == 0 ? frames.back().registers
                                        : advanced(frames.back().registers, turnBefore, further);
    frames.resize(frames.size() - period * (kLeastTurns - 1));
    for (NativeFrame& frame : std::span(frames).last(period)) frame.repeats = kLeastTurns + further;
    return last;
  }
  return std::nullopt;
}

}  // namespace jddr
