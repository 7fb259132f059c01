#include "openj9/gc/header_parser.h"

namespace jddr::openj9::gc {
namespace {

[[gnu::noinline]] Step parseStep(const HeaderParser& parser, Address address, Bytes bytes) {
  const Parsed parsed = parser.parse(address, bytes);
  if (parsed.kind > Parsed::Kind::original) return {};
  if (parsed.kind != Parsed::Kind::object || parsed.shape->unloaded)
    return {.kind = Step::Kind::free, .heapBytes = parsed.heapBytes};
  return {Step::Kind::object, parsed.shape->classIndex, parsed.length, parsed.heapBytes,
          parsed.extent.externalBytes};
}

/// Sizes instances and contiguous arrays in a few instructions, and leaves the rest to the parser.
template <class Slot, std::endian Order>
class PlainDecoder {
 public:
  explicit PlainDecoder(const HeaderParser& parser)
      : find_(parser.shapes().finder()), format_(parser.format()) {}

  [[gnu::always_inline]] PlainObject operator()(Address /*address*/, const uint8_t* bytes) const {
    const Shape* shape = find_(load<Slot>(bytes, Order) & keyMask_);
    if (shape == nullptr || shape->unloaded) [[unlikely]]
      return {};
    if (shape->kind == Shape::Kind::instance) return {shape->bytes, shape->classIndex};
    const auto length = load<uint32_t>(bytes + sizeof(Slot), Order);
    const uint64_t dataBytes = uint64_t{length} << shape->elementShift;
    if (static_cast<int32_t>(length) <= 0 || dataBytes > format_.maxContiguousDataBytes)
        [[unlikely]]
      return {};
    return {alignUp(shape->bytes + dataBytes, format_.alignment), shape->classIndex, length};
  }

 private:
  ShapeIndex<Shape>::Finder find_;
  ObjectFormat format_;  ///< A copy, which the walk's stores cannot alias.
  /// A header with any of these tags then matches no class.
  uint64_t keyMask_ = ~format_.flagMask | format_.holeBit | format_.forwardedBit | format_.movedBit;
};

template <class Decoder>
void scanLinear(Scan& scan, const HeaderParser& parser) {
  runScan(scan, Decoder(parser), [&](Address address, const uint8_t* bytes, size_t available) {
    return parseStep(parser, address, {bytes, available});
  });
}

template <class Decoder>
void scanMarked(Scan& scan, const HeaderParser& parser, const MarkBits marks) {
  const auto decodePlain = [&, decode = Decoder(parser) ](Address address, const uint8_t* bytes)
      __attribute__((always_inline)) {
    return marks.isMarked(address) ? decode(address, bytes) : PlainObject();
  };
  // Looking no further keeps each guess at a start cheap.
  const Address limit = std::min(scan.until, scan.span->range.end);
  runScan(scan, decodePlain, [&](Address address, const uint8_t* bytes, size_t available) {
    if (marks.isMarked(address)) return parseStep(parser, address, {bytes, available});
    const Address next = marks.first({address + 1, limit}).value_or(alignUp(limit, 8));
    return Step{.kind = Step::Kind::free, .heapBytes = next - address};
  });
}

template <class Decoder>
void scanCells(Scan& scan, const HeaderParser& parser, uint64_t cellBytes) {
  if ((scan.next - scan.span->range.start) % cellBytes != 0) {
    scan.count = 0;
    scan.freeBytes = 0;
    scan.stuck = true;
    return;
  }
  const auto decodePlain = [&, decode = Decoder(parser) ](Address address, const uint8_t* bytes)
      __attribute__((always_inline)) {
    PlainObject object = decode(address, bytes);
    object.bytes = object.bytes - 1 < cellBytes ? cellBytes : 0;
    return object;
  };
  runScan(scan, decodePlain, [&](Address address, const uint8_t* bytes, size_t available) {
    Step step = parseStep(parser, address, {bytes, available});
    if (step.heapBytes <= cellBytes) {
      step.heapBytes = cellBytes;
    } else if (step.kind != Step::Kind::free || step.heapBytes % cellBytes != 0) {
      step.kind = Step::Kind::stuck;
    }
    return step;
  });
}

template <class Slot, std::endian Order>
void scanAs(const HeaderParser& parser, std::span<const MarkBits> markBits, Scan& scan) {
  using Decoder = PlainDecoder<Slot, Order>;
  switch (scan.span->method) {
    case kMarked: return scanMarked<Decoder>(scan, parser, markBits[scan.span->parameter]);
    case kCells: return scanCells<Decoder>(scan, parser, scan.span->parameter);
    default: return scanLinear<Decoder>(scan, parser);
  }
}

}  // namespace

void scanSpan(const HeaderParser& parser, std::span<const MarkBits> markBits, Scan& scan) {
  using enum std::endian;
  const bool narrow = parser.format().slotBytes == 4;
  const auto kernel = parser.format().byteOrder == little
                          ? (narrow ? scanAs<uint32_t, little> : scanAs<uint64_t, little>)
                          : (narrow ? scanAs<uint32_t, big> : scanAs<uint64_t, big>);
  kernel(parser, markBits, scan);
}

}  // namespace jddr::openj9::gc
