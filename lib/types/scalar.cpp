#include "types/scalar.h"

#include <fmt/format.h>

#include <bit>

#include "base/errors.h"

namespace jddr {
namespace {

constexpr unsigned kIntBytes = 4;

Scalar withTypeOf(Scalar type, uint64_t bits) { return {bits, type.bytes(), type.isSigned()}; }

Scalar promote(Scalar operand) {
  return operand.bytes() < kIntBytes ? Scalar(operand.bits(), kIntBytes, true) : operand;
}

// C's usual arithmetic conversions: the wider type wins, and unsigned wins a tie.
void balance(Scalar& left, Scalar& right) {
  left = promote(left);
  right = promote(right);
  const bool leftWins =
      left.bytes() != right.bytes() ? left.bytes() > right.bytes() : !left.isSigned();
  const Scalar type = leftWins ? left : right;
  left = withTypeOf(type, left.bits());
  right = withTypeOf(type, right.bits());
}

template <class Operation>
Scalar combine(Scalar left, Scalar right, Operation operation) {
  balance(left, right);
  return withTypeOf(left, operation(left.bits(), right.bits()));
}

int64_t signedBits(Scalar operand) { return static_cast<int64_t>(operand.bits()); }

unsigned shiftDistance(Scalar operand, Scalar distance) {
  if (distance.bits() >= operand.bytes() * 8U)
    throw CorruptData(0, "a shift by {} bits is impossible", signedBits(distance));
  return static_cast<unsigned>(distance.bits());
}

}  // namespace

Scalar Scalar::narrow(unsigned bytes, bool isSigned) const {
  const Scalar result(bits_, bytes, isSigned);
  if (result.bits_ == bits_ && result.isNegative() == isNegative()) return result;
  throw CorruptData(0, "{} does not fit in {}{}",
                    isNegative() ? fmt::to_string(signedBits(*this)) : fmt::to_string(bits_),
                    isSigned ? 'I' : 'U', bytes * 8);
}

unsigned Scalar::leadingZeros() const {
  const unsigned width = bytes() * 8;
  return static_cast<unsigned>(std::countl_zero(lowBits(bits_, width))) - (64 - width);
}

unsigned Scalar::trailingZeros() const {
  return std::min(static_cast<unsigned>(std::countr_zero(bits_)), bytes() * 8);
}

Scalar Scalar::roundUp(uint64_t size) const {
  const uint64_t excess = (Scalar(isNegative() ? 0 - bits_ : bits_) % size).bits_;
  if (excess == 0) return *this;
  return withTypeOf(*this, bits_ + (isNegative() ? excess : size - excess));
}

Scalar operator+(Scalar left, Scalar right) { return combine(left, right, std::plus{}); }
Scalar operator-(Scalar left, Scalar right) { return combine(left, right, std::minus{}); }
Scalar operator*(Scalar left, Scalar right) { return combine(left, right, std::multiplies{}); }
Scalar operator&(Scalar left, Scalar right) { return combine(left, right, std::bit_and{}); }
Scalar operator|(Scalar left, Scalar right) { return combine(left, right, std::bit_or{}); }
Scalar operator^(Scalar left, Scalar right) { return combine(left, right, std::bit_xor{}); }

Scalar operator/(Scalar left, Scalar right) {
  balance(left, right);
  if (right.bits() == 0) throw CorruptData(0, "division by zero");
  if (!left.isSigned()) return withTypeOf(left, left.bits() / right.bits());
  if (signedBits(right) == -1) return -left;  // The host would trap on INT64_MIN / -1.
  return withTypeOf(left, static_cast<uint64_t>(signedBits(left) / signedBits(right)));
}

Scalar operator%(Scalar left, Scalar right) { return left - left / right * right; }

Scalar operator<<(Scalar left, Scalar right) {
  left = promote(left);
  return withTypeOf(left, left.bits() << shiftDistance(left, right));
}

Scalar operator>>(Scalar left, Scalar right) {
  left = promote(left);
  const unsigned distance = shiftDistance(left, right);
  return withTypeOf(left, left.isSigned() ? static_cast<uint64_t>(signedBits(left) >> distance)
                                          : left.bits() >> distance);
}

bool operator==(Scalar left, Scalar right) { return std::is_eq(left <=> right); }

std::strong_ordering operator<=>(Scalar left, Scalar right) {
  balance(left, right);
  return left.isSigned() ? signedBits(left) <=> signedBits(right) : left.bits() <=> right.bits();
}

Scalar Scalar::operator~() const { return withTypeOf(promote(*this), ~bits_); }
Scalar Scalar::operator-() const { return withTypeOf(promote(*this), 0 - bits_); }

}  // namespace jddr
