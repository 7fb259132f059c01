#include "types/scalar.h"

#include <rapidcheck.h>

#include "support/catch.h"
#include "support/memory_image.h"

namespace jddr {
namespace {

template <class Native>
bool isSameAs(Scalar scalar, Native native) {
  return scalar.bytes() == sizeof native && scalar.isSigned() == std::is_signed_v<Native> &&
         static_cast<Native>(scalar.bits()) == native;
}

/// `left` and `right` are the scalars that stand for `a` and `b`.
template <class A, class B>
bool agreesWithC(Scalar left, Scalar right, A a, B b) {
  using Common = decltype(a + b);
  using Wrapping = std::make_unsigned_t<Common>;  // Signed overflow is undefined on the host.
  const auto x = static_cast<Common>(+a);
  const auto y = static_cast<Common>(+b);
  const auto wrapped = [&](auto operation) {
    return static_cast<Common>(operation(static_cast<Wrapping>(x), static_cast<Wrapping>(y)));
  };
  const auto count = static_cast<int>(static_cast<Wrapping>(y) % (sizeof(+a) * 8));
  const bool divides = y != 0 && y != static_cast<Common>(-1);
  return isSameAs(left + right, wrapped(std::plus())) &&
         isSameAs(left - right, wrapped(std::minus())) &&
         isSameAs(left * right, wrapped(std::multiplies())) && isSameAs(left & right, x & y) &&
         isSameAs(left | right, x | y) && isSameAs(left ^ right, x ^ y) && isSameAs(~left, ~a) &&
         isSameAs(left << count, a << count) && isSameAs(left >> count, a >> count) &&
         (left < right) == (x < y) && (left == right) == (x == y) &&
         (!divides || (isSameAs(left / right, x / y) && isSameAs(left % right, x % y)));
}

template <class... Others>
bool agreesWithEach(Scalar left, auto a, uint64_t bits) {
  return (agreesWithC(left, FixedScalar<Others>(static_cast<Others>(bits)), a,
                      static_cast<Others>(bits)) &&
          ...);
}

bool agreesWithEveryType(Scalar left, auto a, uint64_t bits) {
  return agreesWithEach<uint8_t, int8_t, uint16_t, int16_t, uint32_t, int32_t, uint64_t, int64_t>(
      left, a, bits);
}

}  // namespace

TEST_CASE("fixed scalars compute as C does", "[types]") {
  CHECK(rc::check([](uint64_t a, uint64_t b) {
    RC_ASSERT(agreesWithEveryType(U8(static_cast<uint8_t>(a)), static_cast<uint8_t>(a), b));
    RC_ASSERT(agreesWithEveryType(I16(static_cast<int16_t>(a)), static_cast<int16_t>(a), b));
    RC_ASSERT(agreesWithEveryType(U32(static_cast<uint32_t>(a)), static_cast<uint32_t>(a), b));
    RC_ASSERT(agreesWithEveryType(I64(static_cast<int64_t>(a)), static_cast<int64_t>(a), b));
  }));
}

TEST_CASE("UDATA and IDATA compute as C does at both widths", "[types]") {
  CHECK(rc::check([](uint64_t a, uint64_t b) {
    RC_ASSERT(agreesWithEveryType(UDATA::wrap(test::kLittle32, a), static_cast<uint32_t>(a), b));
    RC_ASSERT(agreesWithEveryType(IDATA::wrap(test::kLittle32, a), static_cast<int32_t>(a), b));
    RC_ASSERT(agreesWithEveryType(UDATA::wrap(test::kBig64, a), a, b));
    RC_ASSERT(agreesWithEveryType(IDATA::wrap(test::kBig64, a), static_cast<int64_t>(a), b));
  }));
  CHECK((UDATA(test::kLittle32, 0) - 1).value() == 0xFFFFFFFF);
}

TEST_CASE("a value that does not fit is damage, not a wrapped number", "[types]") {
  CHECK(U8::from(255).value() == 255);
  CHECK_THROWS_AS(U8::from(256), CorruptData);
  CHECK_THROWS_AS(U64::from(-1), CorruptData);
  CHECK_THROWS_AS(UDATA(test::kLittle32, uint64_t{1} << 32), CorruptData);
  CHECK_THROWS_AS(U32(1) / 0, CorruptData);
  CHECK_THROWS_AS(U32(1) << 32, CorruptData);
  CHECK((I64(INT64_MIN) / -1).bits() == uint64_t{1} << 63);
}

TEST_CASE("bit counts, masks and slots follow the scalar's width", "[types]") {
  const Target target = GENERATE(test::kLittle32, test::kBig64);
  const UDATA value(target, 0x28);

  CHECK(value.leadingZeros() == target.pointerSize * 8 - 6);
  CHECK(value.trailingZeros() == 3);
  CHECK(UDATA(target, 0).trailingZeros() == target.pointerSize * 8);
  CHECK(value.anyBitsIn(0x09));
  CHECK_FALSE(value.allBitsIn(0x09));
  CHECK(value.roundUp(16).value() == 0x30);
  CHECK(value.slotsToBytes().value() == 0x28 * target.pointerSize);
  CHECK(value.bytesToSlots().value() == 0x28 / target.pointerSize);
}

}  // namespace jddr
