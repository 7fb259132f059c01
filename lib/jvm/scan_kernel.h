#pragma once

#include <array>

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

/// Each header's address depends on the last one's contents, so the CPU cannot look ahead. Lanes
/// step through adjacent stretches at once, from guessed starts, and their loads overlap.
struct ScanLanes {
  static constexpr size_t kCount = 4;
  static constexpr size_t kBytes = 4096;
  static constexpr size_t kObjects = 256;
  static constexpr size_t kWindowBytes = kCount * kBytes;
  static constexpr size_t kGuessBytes = 256;

  /// Reads the plain objects from `address`, whose bytes are `window`, as far as all lanes can.
  /// The first lane's go to `first`.
  template <class DecodePlain>
  [[gnu::noinline]] void step(const DecodePlain& shared, Address address, const uint8_t* window,
                              HeapObject* first) {
    const DecodePlain decodePlain = shared;  // The stores cannot alias a copy.
    steps = 0;
    std::array<uint64_t, kCount> at{};
    for (size_t lane = 1; lane < kCount; ++lane) {
      at[lane] = lane * kBytes;
      while (decodePlain(address + at[lane], window + at[lane]).bytes == 0)
        if ((at[lane] += 8) == lane * kBytes + kGuessBytes) return;
    }
    for (size_t count = 0; count < kObjects; ++count) {
#pragma GCC unroll 4
      for (size_t lane = 0; lane < kCount; ++lane) {
        const uint64_t offset = at[lane];
        if (offset >= (lane + 1) * kBytes) [[unlikely]] {
          steps = count;
          return;
        }
        __builtin_prefetch(window + offset + kWindowBytes);
        const PlainObject plain = decodePlain(address + offset, window + offset);
        if (plain.bytes - 1 >= kBytes) [[unlikely]] {
          steps = count;
          return;
        }
        (lane == 0 ? first[count] : later[lane - 1][count]) = {address + offset, plain.bytes,
                                                               plain.classIndex, plain.length};
        at[lane] = offset + plain.bytes;
      }
    }
    steps = kObjects;
  }

  size_t steps;  ///< Of every lane.
  std::array<std::array<HeapObject, kObjects>, kCount - 1> later;
};

/// Steps through a Scan one object at a time.
template <class DecodePlain, class Decode>
[[gnu::noinline]] void scanUntil(Scan& scan, Address& next, Address until,
                                 const DecodePlain& shared, const Decode& decode) {
  const DecodePlain decodePlain = shared;
  const Address spanEnd = scan.span->range.end;
  const Address bytesEnd = scan.next + scan.bytes.size();
  const Address stop = std::min(until, bytesEnd);
  const Address plainStop = std::min(stop, bytesEnd - std::min(bytesEnd, kPlainHeaderBytes));
  HeapObject* out = scan.objects.data() + scan.count;
  HeapObject* const full = scan.objects.data() + scan.objects.size();
  Address address = next;
  while (address < stop && out != full) {
    const uint8_t* header = &scan.bytes[address - scan.next];
    for (; address < plainStop && out != full; ++out) {
      __builtin_prefetch(header + ScanLanes::kWindowBytes);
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
  next = address;
  scan.count = static_cast<size_t>(out - scan.objects.data());
}

/// The loop of every kernel. `decode(address, bytes, available)` returns the Step at `address`, and
/// reads at most `available` bytes from `bytes`. `decodePlain(address, bytes)` is tried first. It
/// may read kPlainHeaderBytes, and must be inlined: it is nearly all of a walk's time.
template <class DecodePlain, class Decode>
inline void runScan(Scan& scan, const DecodePlain& decodePlain, const Decode& decode) {
  const Address stop = std::min({scan.until, scan.next + scan.bytes.size(), scan.span->range.end});
  Address address = scan.next;
  scan.count = 0;
  scan.freeBytes = 0;
  scan.stuck = false;
  const auto hasRoomFor = [&](size_t objects) {
    return scan.count + objects < scan.objects.size();
  };
  const auto canStepLanes = [&] {
    return !scan.stuck && hasRoomFor(ScanLanes::kCount * ScanLanes::kObjects) && address < stop &&
           stop - address >= ScanLanes::kWindowBytes + ScanLanes::kBytes;
  };
  if (!canStepLanes()) scanUntil(scan, address, scan.until, decodePlain, decode);
  ScanLanes lanes;
  const auto pass = [&] {
    scan.count += lanes.steps;
    address = scan.objects[scan.count - 1].address + scan.objects[scan.count - 1].bytes;
  };
  while (canStepLanes()) {
    const Address windowEnd = address + ScanLanes::kWindowBytes;
    lanes.step(decodePlain, address, &scan.bytes[address - scan.next], &scan.objects[scan.count]);
    if (lanes.steps != 0) pass();
    // A lane counts only if the walk lands exactly on its start.
    for (const auto& lane : lanes.later) {
      if (lanes.steps == 0 || scan.stuck) break;
      scanUntil(scan, address, lane[0].address, decodePlain, decode);
      if (address != lane[0].address || !hasRoomFor(lanes.steps)) continue;
      std::copy_n(lane.begin(), lanes.steps, &scan.objects[scan.count]);
      pass();
    }
    if (!scan.stuck) scanUntil(scan, address, windowEnd, decodePlain, decode);
  }
  scan.next = address;
}

template <class Decode>
inline void runScan(Scan& scan, const Decode& decode) {
  runScan(
      scan, [](Address, const uint8_t*) { return PlainObject(); }, decode);
}

}  // namespace jddr
