#include "openj9/gc/kernel.h"

namespace jddr::openj9::gc {
namespace {

[[gnu::noinline]] Step unusualStep(const HeaderParser& parser, Address address, Bytes bytes) {
  const Parsed parsed = parser.parse(address, bytes);
  if (parsed.kind > Parsed::Kind::original) return {};
  if (parsed.kind != Parsed::Kind::object || parsed.shape->unloaded)
    return {.kind = Step::Kind::free, .heapBytes = parsed.heapBytes};
  return {Step::Kind::object, parsed.shape->classIndex, parsed.length, parsed.heapBytes,
          parsed.extent.externalBytes};
}

/// Sizes instances and plain arrays in a few instructions, and leaves the rest to the parser.
template <class Slot, std::endian Order>
class LinearDecoder {
 public:
  explicit LinearDecoder(const HeaderParser& parser)
      : parser_(parser), shapes_(parser.shapes()), format_(parser.format()) {}

  [[gnu::always_inline]] Step operator()(Address address, const uint8_t* bytes,
                                         size_t available) const {
    if (available >= format_.minimumBytes) [[likely]] {
      const uint64_t classSlot = load<Slot>(bytes, Order);
      const Shape* shape = shapes_.find(classSlot & keyMask_);
      if (shape != nullptr && !shape->unloaded) [[likely]] {
        if (shape->kind == Shape::Kind::instance)
          return {Step::Kind::object, shape->classIndex, 0, shape->bytes};
        const auto length = load<uint32_t>(bytes + sizeof(Slot), Order);
        const uint64_t dataBytes = uint64_t{length} << shape->elementShift;
        if (static_cast<int32_t>(length) > 0 && dataBytes <= format_.maxContiguousDataBytes)
          return {Step::Kind::object, shape->classIndex, length,
                  alignUp(format_.contiguousHeaderBytes + dataBytes, format_.alignment)};
      }
    }
    return unusualStep(parser_, address, {bytes, available});
  }

 private:
  const HeaderParser& parser_;
  const ShapeTable<Shape>& shapes_;
  ObjectFormat format_;  ///< A copy, which the walk's stores cannot alias.
  /// A header with any of these tags then matches no class.
  uint64_t keyMask_ = ~format_.flagMask | format_.holeBit | format_.forwardedBit | format_.movedBit;
};

template <class Decoder>
void scanMarked(Scan& scan, const Decoder& decode, const MarkBits& marks) {
  // Looking no further keeps each guess at a start cheap.
  const Address limit = std::min(scan.until, scan.span->range.end);
  runScan(scan, [&](Address address, const uint8_t* bytes, size_t available) {
    if (marks.isMarked(address)) [[likely]]
      return decode(address, bytes, available);
    const Address next = marks.first({address + 1, limit}).value_or(alignUp(limit, 8));
    return Step{.kind = Step::Kind::free, .heapBytes = next - address};
  });
}

template <class Decoder>
void scanCells(Scan& scan, const Decoder& decode, uint64_t cellBytes) {
  if ((scan.next - scan.span->range.start) % cellBytes != 0) {
    scan.count = 0;
    scan.freeBytes = 0;
    scan.stuck = true;
    return;
  }
  runScan(scan, [&](Address address, const uint8_t* bytes, size_t available) {
    Step step = decode(address, bytes, available);
    if (step.heapBytes <= cellBytes) [[likely]] {
      step.heapBytes = cellBytes;
    } else if (step.kind != Step::Kind::free || step.heapBytes % cellBytes != 0) {
      step.kind = Step::Kind::stuck;
    }
    return step;
  });
}

template <class Slot, std::endian Order>
void scanAs(const HeaderParser& parser, std::span<const MarkBits> markBits, Scan& scan) {
  const LinearDecoder<Slot, Order> decode(parser);
  switch (scan.span->method) {
    case kMarked: return scanMarked(scan, decode, markBits[scan.span->parameter]);
    case kCells: return scanCells(scan, decode, scan.span->parameter);
    default: return runScan(scan, decode);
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
