
#include "memory/address_space.h"

namespace jddr {
namespace {

// Between two looks at Ctrl-C.
constexpr uint64_t kSearchStepBytes = 32 << 20;

AddressRange savedRangeOf(const Segment& segment) {
  return {segment.range.start, segment.range.start + segment.saved.size()};
}

// The pattern may run on into the next segment, which need not follow in the file.
bool holdsPattern(const AddressSpace& memory, Address address, std::string_view pattern) {
  while (!pattern.empty()) {
    const Bytes bytes = memory.bytesFrom(address);
    const size_t count = std::min(bytes.size(), pattern.size());
    if (count == 0 || std::memcmp(bytes.data(), pattern.data(), count) != 0) return false;
    address += count;
    pattern.remove_prefix(count);
  }
  return true;
}

/// `bytes` are those of `range`. Returns false if `visit` did.
bool searchStep(const AddressSpace& memory, std::string_view pattern, AddressRange range,
                const uint8_t* bytes, const std::function<bool(Address)>& visit) {
  const uint64_t size = range.size();
  for (uint64_t next = 0;;) {
    const void* hit = memmem(bytes + next, size - next, pattern.data(), pattern.size());
    if (hit == nullptr) break;
    next = static_cast<uint64_t>(static_cast<const uint8_t*>(hit) - bytes);
    if (!visit(range.start + next++)) return false;
  }
  for (Address start = range.end - std::min<uint64_t>(pattern.size() - 1, size); start < range.end;
       ++start)
    if (holdsPattern(memory, start, pattern) && !visit(start)) return false;
  return true;
}

}  // namespace

void searchMemory(const AddressSpace& memory, std::string_view pattern, AddressRange range,
                  uint64_t alignment, Progress& progress,
                  const std::function<bool(Address)>& visit) {
  uint64_t totalBytes = 0;
  for (const Segment& segment : memory.dump().segments)
    totalBytes += savedRangeOf(segment).intersection(range).size();
  progress.begin("Searching memory", totalBytes);
  const auto visitAligned = [&](Address match) { return match % alignment != 0 || visit(match); };
  for (const Segment& segment : memory.dump().segments) {
    for (AddressRange left = savedRangeOf(segment).intersection(range); !left.empty();) {
      const AddressRange step{left.start, left.start + std::min(left.size(), kSearchStepBytes)};
      const uint8_t* bytes = &segment.saved[step.start - segment.range.start];
      if (!searchStep(memory, pattern, step, bytes, visitAligned)) return;
      progress.advance(step.size());
      left.start = step.end;
    }
  }
}

}  // namespace jddr
