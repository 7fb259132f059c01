#pragma once

#include "hotspot/objects/object_format.h"
#include "jvm/classes.h"
#include "jvm/scan_kernel.h"
#include "jvm/shape_index.h"

namespace jddr::hotspot {

/// What it takes to size the objects of one class, in one word.
struct Shape {
  enum class Kind : uint32_t { instance, array, mirror, stackChunk, filler, fillerArray };

  uint32_t bytes : 24 = 0;  ///< An instance's size, or the offset of an array's elements. Never 0.
  uint32_t lowKeyBits : 8 = 0;  ///< Set by ShapeIndex.
  uint32_t classIndex : 24 = 0;
  Kind kind : 4 = Kind::instance;
  uint32_t elementShift : 4 = 0;

  uint64_t arrayBytes(uint32_t length, unsigned alignment) const {
    return alignUp(bytes + (uint64_t{length} << elementShift), alignment);
  }
};

/// Sizes objects from their bytes alone. Nothing here throws or allocates once it is built.
class Shapes {
 public:
  Shapes(const Context& context, const Classes& classes, Diagnostics& damage);

  const ObjectFormat& format() const { return format_; }
  const ShapeIndex<Shape>& index() const { return index_; }
  [[gnu::always_inline]] const Shape* find(uint64_t classWord) const {
    return index_.find(classWord);
  }
  /// Whether the VM has classes of its own for fillers, as since 19.
  bool hasFillerClasses() const { return hasFillerClasses_; }

  /// The object of that shape at `object`, of which `available` bytes can be read.
  [[gnu::always_inline]] Step measure(const Shape& shape, const uint8_t* object, uint64_t available,
                                      std::endian order) const {
    if (shape.kind == Shape::Kind::instance)
      return {Step::Kind::object, shape.classIndex, 0, shape.bytes};
    if (shape.kind == Shape::Kind::array) return measureArray(shape, object, available, order);
    return measureRare(shape, object, available);
  }

  /// The same for an object whose class is still to be looked up.
  Step measure(Bytes object) const {
    if (object.size() < format_.headerBytes) return {};
    const Shape* shape = find(format_.classWordOf(object.data()));
    if (shape == nullptr) return {};
    return measure(*shape, object.data(), object.size(), format_.byteOrder);
  }

  /// The offsets at which a StackChunk, already measured, holds its frames.
  AddressRange stackOfChunk(const Shape& shape, const uint8_t* chunk) const;

 private:
  Step measureArray(const Shape& shape, const uint8_t* object, uint64_t available,
                    std::endian order) const {
    if (available < format_.headerBytes + sizeof(int32_t)) [[unlikely]]
      return {};
    const auto length = load<uint32_t>(object + format_.headerBytes, order);
    if (length > INT32_MAX) [[unlikely]]
      return {};
    return {Step::Kind::object, shape.classIndex, length,
            shape.arrayBytes(length, format_.alignment)};
  }

  Step measureRare(const Shape& shape, const uint8_t* object, uint64_t available) const;
  Shape::Kind kindOf(const Classes& classes, const Class& klass);

  const Context& context_;
  ObjectFormat format_;
  ShapeIndex<Shape> index_;
  uint32_t mirrorSizeOffset_;
  uint32_t chunkSizeOffset_ = 0;
  bool hasFillerClasses_ = false;
};

}  // namespace jddr::hotspot
