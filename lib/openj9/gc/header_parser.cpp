#include "openj9/gc/header_parser.h"

#include <fmt/format.h>

#include "base/text.h"
#include "openj9/classes/ram_class.h"
#include "openj9/vm.h"

namespace jddr::openj9::gc {
namespace {

Shape shapeOf(J9ClassPointer ramClass, const ObjectFormat& format) {
  Shape shape;
  if (isArrayClass(ramClass)) {
    const uint64_t shift =
        lowBits(J9ROMArrayClassPointer::cast(ramClass.romClass()).arrayShape().value(), 16);
    if (shift > 3) throw CorruptData(ramClass.address(), "its elements are of no known size");
    shape.bytes = format.contiguousHeaderBytes & kMaxShapeValue;
    shape.kind = Shape::Kind::array;
    shape.elementShift = shift & 3;
    return shape;
  }
  const Extent extent{.bytes = format.slotBytes + instanceFieldBytes(ramClass),
                      .hashOffset = ramClass.backfillOffset().bits()};
  const uint64_t bytes = format.heapBytes(extent, false);
  if (bytes > kMaxShapeValue)
    throw CorruptData(ramClass.address(), "its instances cannot be that large");
  shape.bytes = bytes & kMaxShapeValue;
  shape.growsWhenMoved = format.heapBytes(extent, true) != bytes;
  return shape;
}

ShapeIndex<Shape> readShapes(const Jvm& jvm, const ObjectFormat& format, Diagnostics& damage) {
  std::vector<ShapeIndex<Shape>::Entry> shapes;
  const auto add = [&](J9ClassPointer ramClass, uint32_t index, bool unloaded) {
    if (index > kMaxShapeValue) throw CorruptData(ramClass.address(), "there are too many classes");
    Shape shape = shapeOf(ramClass, format);
    shape.classIndex = index & kMaxShapeValue;
    shape.unloaded = unloaded;
    shapes.push_back({ramClass.address(), shape});
  };
  for (const Class& klass : jvm.classes().all())
    damage.attempt("cannot size the instances of a class", [&] {
      if (!klass.isArray() && klass.instanceBytes == 0) return;  // An interface.
      add({jvm.context(), klass.address}, klass.index, klass.state == ClassState::unloading);
    });
  forEachUndeadClass(javaVm(jvm), damage, [&](J9ClassPointer each) { add(each, 0, true); });
  return ShapeIndex<Shape>(std::move(shapes));
}

}  // namespace

HeaderParser::HeaderParser(const Jvm& jvm, Diagnostics& damage)
    : memory_(jvm.memory()),
      format_(readObjectFormat(jvm)),
      forwarding_(jvm, format_, damage),
      shapes_(readShapes(jvm, format_, damage)) {}

Parsed HeaderParser::parse(Address address, Bytes bytes) const {
  if (bytes.size() < format_.wordBytes) return {};
  const uint64_t classSlot = format_.classSlot(bytes.data());
  if (forwarding_.isForwarded(classSlot)) return parseForwarded(address, bytes);
  if (forwarding_.isSelfForwarded(classSlot)) return parseObject(address, bytes);
  if ((classSlot & format_.holeBit) != 0) return parseHole(classSlot, bytes);
  if ((classSlot & format_.forwardedBit) != 0) return {Parsed::Kind::badForwarding, classSlot};
  return parseObject(address, bytes);
}

Parsed HeaderParser::parseHole(uint64_t classSlot, Bytes bytes) const {
  const uint64_t wordBytes = format_.wordBytes;
  Parsed hole{Parsed::Kind::badHole, classSlot};
  // Only the tag is fixed by the VM, but asking for all that it writes finds more damage.
  if (classSlot == format_.singleSlotHoleBits)
    return {.kind = Parsed::Kind::hole, .classSlot = classSlot, .heapBytes = wordBytes};
  if ((classSlot & (format_.singleSlotHoleBits | format_.forwardedBit)) != format_.holeBit ||
      bytes.size() < 2 * wordBytes)
    return hole;
  hole.heapBytes = loadUnsigned(&bytes[wordBytes], format_.wordBytes, format_.byteOrder);
  if (hole.heapBytes >= 2 * wordBytes && hole.heapBytes % wordBytes == 0)
    hole.kind = Parsed::Kind::hole;
  return hole;
}

Parsed HeaderParser::parseForwarded(Address address, Bytes bytes) const {
  const uint64_t classSlot = format_.classSlot(bytes.data());
  const Address copy = format_.link(bytes.data());
  if (forwarding_.isUnfinished(copy)) {
    const Bytes saved = forwarding_.headerBeforeCopy(address);
    return saved.empty() ? Parsed{Parsed::Kind::unfinishedCopy, classSlot}
                         : parseObject(address, saved);
  }
  // The forwarding pointer may lie over an array's length, so the copy gives the size.
  Parsed original = parseObject(copy, memory_.bytesFrom(copy));
  if (original.kind != Parsed::Kind::object ||
      (original.classSlot & (format_.forwardedBit | format_.holeBit)) != 0)
    return {Parsed::Kind::badForwarding, classSlot};
  // A copy that has only now got its hash slot is marked as moved, but not as hashed.
  if ((original.classSlot & format_.hashedBit) == 0)
    original.heapBytes = original.shape->kind == Shape::Kind::array
                             ? format_.heapBytes(original.extent, false)
                             : original.shape->bytes;
  original.kind = Parsed::Kind::original;
  return original;
}

Parsed HeaderParser::parseObject(Address address, Bytes bytes) const {
  if (bytes.size() < format_.minimumBytes) return {};
  Parsed object{Parsed::Kind::badClass, format_.classSlot(bytes.data())};
  object.shape = shapes_.find(object.classSlot & ~format_.flagMask);
  if (object.shape == nullptr) return object;
  const bool moved = (object.classSlot & format_.movedBit) != 0;
  if (object.shape->kind == Shape::Kind::instance) {
    object.kind = Parsed::Kind::object;
    object.heapBytes =
        object.shape->bytes + (moved && object.shape->growsWhenMoved ? format_.alignment : 0);
    return object;
  }

  object.kind = Parsed::Kind::badLength;
  object.length = load<uint32_t>(&bytes[format_.slotBytes], format_.byteOrder);
  const bool contiguous = object.length != 0;
  if (!contiguous) object.length = load<uint32_t>(&bytes[format_.slotBytes + 4], format_.byteOrder);
  const auto extent =
      format_.arrayExtent(object.length, 1U << object.shape->elementShift, contiguous);
  if (!extent) return object;
  if (extent->layout == ArrayLayout::offHeap) {
    const unsigned headerBytes = format_.contiguousHeaderBytes;
    if (bytes.size() < headerBytes ||
        load<uint64_t>(&bytes[headerBytes - 8], format_.byteOrder) == address + headerBytes)
      return object;
  }
  object.kind = Parsed::Kind::object;
  object.extent = *extent;
  object.heapBytes = format_.heapBytes(*extent, moved);
  return object;
}

Problem HeaderParser::explain(Address address) const {
  const Parsed parsed = parse(address);
  const auto problem = [&](std::string kind, std::string message) {
    return Problem{address, std::move(kind), std::move(message)};
  };
  const std::string header = hex(parsed.classSlot);
  switch (parsed.kind) {
    case Parsed::Kind::missing: return problem("header", "the dump has no whole header here");
    case Parsed::Kind::badClass:
      return problem("class", fmt::format("the header is {}; expected a J9Class", header));
    case Parsed::Kind::badHole:
      return problem("header", fmt::format("the header {} has a hole's tag, but not a hole's "
                                           "form or size; expected a J9Class or a hole",
                                           header));
    case Parsed::Kind::badLength:
      return problem(
          "size",
          fmt::format("the length {} does not fit the form of the array's header", parsed.length));
    case Parsed::Kind::badForwarding:
      return problem("header", fmt::format("the header {} is tagged as forwarded, but {}", header,
                                           forwarding_.active() ? "leads to no object"
                                                                : "no collection was running"));
    case Parsed::Kind::unfinishedCopy:
      return problem("header", "the collector was copying this object, and its class is lost");
    default:
      return problem(parsed.kind == Parsed::Kind::hole ? "free-entry" : "size",
                     fmt::format("its size, {}, overruns the room that it has",
                                 countOf(parsed.heapBytes, "byte")));
  }
}

}  // namespace jddr::openj9::gc
