#include "hotspot/code/method.h"

namespace jddr::hotspot::execution {

// A byte holds the steps to the next pair: five bits of bci and three of line. Larger and backward
// steps follow an escape. The pairs are in the class file's order, which need not be sorted.
std::optional<int> findLine(CompressedStream table, unsigned bci) {
  constexpr uint8_t kEscape = 0xff;
  std::optional<int> best;
  int64_t bestStart = 0;
  int64_t start = 0;
  int64_t line = 0;
  while (const uint8_t steps = table.readByte()) {
    start += steps == kEscape ? table.readSigned() : steps >> 3;
    line += steps == kEscape ? table.readSigned() : steps & 7;
    if (start == bci) return static_cast<int>(line);
    if (start < bci && start >= bestStart) {
      bestStart = start;
      best = static_cast<int>(line);
    }
  }
  return best;
}

}  // namespace jddr::hotspot::execution
