#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>

namespace jddr {

enum class Architecture { unknown, x86, x86_64, arm, aarch64, ppc64, s390x, riscv64 };

/// The machine that the dump came from.
struct Target {
  Architecture architecture = Architecture::unknown;
  unsigned pointerSize = 8;
  std::endian byteOrder = std::endian::little;

  bool operator==(const Target&) const = default;
};

template <std::integral T>
constexpr T byteSwap(T value) {
  if constexpr (sizeof(T) == 2) return T(__builtin_bswap16(uint16_t(value)));
  if constexpr (sizeof(T) == 4) return T(__builtin_bswap32(uint32_t(value)));
  if constexpr (sizeof(T) == 8) return T(__builtin_bswap64(uint64_t(value)));
  return value;
}

/// Reads an integer that may be unaligned. With a constant `order` this is one instruction.
template <std::integral T>
inline T load(const uint8_t* bytes, std::endian order) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return order == std::endian::native ? value : byteSwap(value);
}

/// Reads an unsigned integer of 1, 2, 4 or 8 bytes.
[[gnu::always_inline]] inline uint64_t loadUnsigned(const uint8_t* bytes, unsigned size,
                                                    std::endian order) {
  switch (size) {
    case 1: return *bytes;
    case 2: return load<uint16_t>(bytes, order);
    case 4: return load<uint32_t>(bytes, order);
    default: return load<uint64_t>(bytes, order);
  }
}

/// Reads the low `bits` (1 to 64) of `value` as two's complement.
constexpr int64_t signExtend(uint64_t value, unsigned bits) {
  return static_cast<int64_t>(value << (64 - bits)) >> (64 - bits);
}

constexpr uint64_t lowBits(uint64_t value, unsigned bits) {
  return bits >= 64 ? value : value & ((uint64_t{1} << bits) - 1);
}

}  // namespace jddr
