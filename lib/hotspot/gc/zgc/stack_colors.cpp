#include "hotspot/gc/zgc/stack_colors.h"

#include "memory/probing.h"
#include "structures/hotspot/vm.h"

namespace jddr::hotspot {
namespace {

// In words. runtime/stackWatermark.hpp: a virtual table, the state, the watermark, the next one,
// the thread and an iterator. The iterator has the thread and the last frame that it processed.
constexpr uint64_t kState = 1, kThread = 4, kIterator = 5, kLastProcessed = 1, kMaxWords = 64;
// gc/z/zStackWatermark.hpp, past a Mutex of any size: three older colours, each with its watermark,
// and which of them is the newest.
constexpr uint64_t kOlderColors = 3;

bool isColor(uint64_t word) { return word <= UINT16_MAX && word >> 12 != 0 && word % 16 == 0; }

}  // namespace

// vmStructs does not lead to the watermark. It is what a word of the JavaThread points to, that
// points back to the thread and has a colour for its state.
StackColors::StackColors(const Context& context, Address javaThread) {
  const AddressSpace& memory = context.memory();
  const auto word = [&](Address base, uint64_t index) {
    return probeWord(memory, base + 8 * index);
  };
  const auto stateOf = [&](Address mark) { return probeInt(memory, mark + 8 * kState); };
  Address mark = 0;
  forEachWord(memory, {javaThread, JavaThreadPointer(context, javaThread).add(1).address()},
              [&](Address, uint64_t each) {
                if (word(each, kThread) == javaThread && isColor(stateOf(each) >> 1)) mark = each;
              });
  if (mark == 0) return;
  context.noteRecognised("how far generational ZGC has updated each stack");
  const bool isDone = stateOf(mark) % 2 != 0;
  parts_.push_back({static_cast<uint16_t>(stateOf(mark) >> 1),
                    isDone ? UINT64_MAX : word(word(mark, kIterator), kLastProcessed)});
  for (uint64_t oldest = kIterator + 1; !isDone && oldest < kMaxWords; ++oldest) {
    const uint32_t newest = probeInt(memory, mark + 8 * (oldest + 2 * kOlderColors));
    if (!isColor(word(mark, oldest)) || word(mark, oldest + 1) != 0 || newest >= kOlderColors)
      continue;
    for (uint64_t index = newest; index > 0; --index)
      parts_.push_back({static_cast<uint16_t>(word(mark, oldest + 2 * index)),
                        word(mark, oldest + 2 * index + 1)});
    parts_.push_back({static_cast<uint16_t>(word(mark, oldest)), UINT64_MAX});
    break;
  }
}

uint16_t StackColors::ofFrame(Address sp) const {
  for (const Part& part : parts_)
    if (sp <= part.lastSp) return part.color;
  return 0;
}

}  // namespace jddr::hotspot
