#pragma once

#include <compare>
#include <concepts>
#include <cstdint>
#include <type_traits>

#include "base/target.h"

namespace jddr {

/// An integer of the target's C, whose width and sign are known at run time. Operators promote
/// and convert as that C does, and wrap on overflow. A host integer counts as the C type of the
/// same width and sign.
class Scalar {
 public:
  template <std::integral T>
  constexpr Scalar(T value)
      : Scalar(static_cast<uint64_t>(+value), sizeof(T), std::is_signed_v<T>) {}

  /// Keeps the low `bytes` of `bits`, like a C cast.
  constexpr Scalar(uint64_t bits, unsigned bytes, bool isSigned)
      : bits_(isSigned ? static_cast<uint64_t>(signExtend(bits, bytes * 8))
                       : lowBits(bits, bytes * 8)),
        bytes_(static_cast<uint8_t>(bytes)),
        signed_(isSigned) {}

  unsigned bytes() const { return bytes_; }
  bool isSigned() const { return signed_; }
  bool isNegative() const { return signed_ && static_cast<int64_t>(bits_) < 0; }
  /// The value, extended to 64 bits by its own sign.
  uint64_t bits() const { return bits_; }

  /// The same value in another type. Throws CorruptData if it does not fit.
  Scalar narrow(unsigned bytes, bool isSigned) const;
  template <std::integral T>
  T as() const {
    return static_cast<T>(narrow(sizeof(T), std::is_signed_v<T>).bits_);
  }
  /// Throws CorruptData if negative.
  uint64_t value() const { return as<uint64_t>(); }

  bool anyBitsIn(Scalar mask) const { return (*this & mask).bits_ != 0; }
  bool allBitsIn(Scalar mask) const { return (*this & mask) == mask; }
  unsigned leadingZeros() const;
  unsigned trailingZeros() const;
  /// To a multiple of `size`, in this scalar's own type.
  Scalar roundUp(uint64_t size) const;

  friend Scalar operator+(Scalar left, Scalar right);
  friend Scalar operator-(Scalar left, Scalar right);
  friend Scalar operator*(Scalar left, Scalar right);
  /// Dividing by zero, and shifting by the width or more, throw CorruptData.
  friend Scalar operator/(Scalar left, Scalar right);
  friend Scalar operator%(Scalar left, Scalar right);
  friend Scalar operator<<(Scalar left, Scalar right);
  friend Scalar operator>>(Scalar left, Scalar right);
  friend Scalar operator&(Scalar left, Scalar right);
  friend Scalar operator|(Scalar left, Scalar right);
  friend Scalar operator^(Scalar left, Scalar right);
  friend bool operator==(Scalar left, Scalar right);
  friend std::strong_ordering operator<=>(Scalar left, Scalar right);
  Scalar operator~() const;
  Scalar operator-() const;

 private:
  uint64_t bits_;
  uint8_t bytes_;
  bool signed_;
};

/// A scalar of one width on every target.
template <std::integral T>
class FixedScalar : public Scalar {
 public:
  constexpr FixedScalar(T value = 0) : Scalar(value) {}
  /// Throws CorruptData if the value does not fit.
  static FixedScalar from(Scalar other) { return other.as<T>(); }

  static unsigned sizeOn(const Target& /*target*/) { return sizeof(T); }
  static FixedScalar wrap(const Target& /*target*/, uint64_t bits) { return static_cast<T>(bits); }

  T value() const { return static_cast<T>(bits()); }
};

/// A scalar as wide as the target's pointers.
template <std::integral Widest>
class WordScalar : public Scalar {
 public:
  /// Throws CorruptData if the value does not fit.
  WordScalar(const Target& target, Scalar other)
      : Scalar(other.narrow(target.pointerSize, std::is_signed_v<Widest>)) {}

  static unsigned sizeOn(const Target& target) { return target.pointerSize; }
  static WordScalar wrap(const Target& target, uint64_t bits) {
    return {target, Scalar(bits, target.pointerSize, std::is_signed_v<Widest>)};
  }

  Widest value() const { return static_cast<Widest>(bits()); }
  Scalar slotsToBytes() const { return *this * static_cast<int>(bytes()); }
  Scalar bytesToSlots() const { return *this / static_cast<int>(bytes()); }
};

using U8 = FixedScalar<uint8_t>;
using U16 = FixedScalar<uint16_t>;
using U32 = FixedScalar<uint32_t>;
using U64 = FixedScalar<uint64_t>;
using I8 = FixedScalar<int8_t>;
using I16 = FixedScalar<int16_t>;
using I32 = FixedScalar<int32_t>;
using I64 = FixedScalar<int64_t>;
using UDATA = WordScalar<uint64_t>;
using IDATA = WordScalar<int64_t>;

}  // namespace jddr
