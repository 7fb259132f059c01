#pragma once

#include "jvm/heap.h"

namespace jddr {

/// What a VM's decoder found at one address.
struct Step {
  enum class Kind : uint8_t { stuck, object, free };

  Kind kind = Kind::stuck;
  uint32_t classIndex = 0;
  uint32_t length = 0;
  uint64_t heapBytes = 0;      ///< The distance to the next step.
  uint64_t externalBytes = 0;  ///< The object's leaves or off-heap data.
};

/// An object of the commonest kinds, or else zeros. Unlike a Step, it stays in registers.
struct PlainObject {
  uint64_t bytes = 0;
  uint32_t classIndex = 0;
  uint32_t length = 0;
};

constexpr uint64_t kPlainHeaderBytes = 24;

/// The loop of every kernel. `decode(address, bytes, available)` returns the Step at `address`, and
/// reads at most `available` bytes from `bytes`. `decodePlain(address, bytes)` is tried first. It
/// may read kPlainHeaderBytes, and must be inlined: it is nearly all of a walk's time.
template <class DecodePlain, class Decode>
inline void runScan(Scan& scan, const DecodePlain& decodePlain, const Decode& decode) {
  // Each header's address depends on the last one's contents, so the CPU cannot look ahead.
  constexpr size_t kPrefetchBytes = 2048;
  const Address spanEnd = scan.span->range.end;
  const Address bytesEnd = scan.next + scan.bytes.size();
  const Address stop = std::min(scan.until, bytesEnd);
  const Address plainStop = std::min(stop, bytesEnd - std::min(bytesEnd, kPlainHeaderBytes));
  HeapObject* out = scan.objects.data();
  HeapObject* const full = out + scan.objects.size();
  Address address = scan.next;
  scan.freeBytes = 0;
  scan.stuck = false;
  while (address < stop && out != full) {
    const uint8_t* header = &scan.bytes[address - scan.next];
    for (; address < plainStop && out != full; ++out) {
      __builtin_prefetch(header + kPrefetchBytes);
      const PlainObject plain = decodePlain(address, header);
      if (plain.bytes - 1 >= spanEnd - address) [[unlikely]]
        break;
      *out = {address, plain.bytes, plain.classIndex, plain.length};
      address += plain.bytes;
      header += plain.bytes;
    }
    if (address >= stop || out == full) break;
    const Step step = decode(address, header, bytesEnd - address);
    scan.stuck = step.kind == Step::Kind::stuck || step.heapBytes - 1 >= spanEnd - address;
    if (scan.stuck) break;
    if (step.kind == Step::Kind::object) {
      *out++ = {address, step.heapBytes + step.externalBytes, step.classIndex, step.length};
    } else {
      scan.freeBytes += step.heapBytes;
    }
    address += step.heapBytes;
  }
  scan.next = address;
  scan.count = static_cast<size_t>(out - scan.objects.data());
}

template <class Decode>
inline void runScan(Scan& scan, const Decode& decode) {
  runScan(
      scan, [](Address, const uint8_t*) { return PlainObject(); }, decode);
}

}  // namespace jddr
