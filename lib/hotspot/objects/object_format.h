#pragma once

#include "types/context.h"

namespace jddr::hotspot {

/// Where this VM keeps an object's mark word, class and array length.
struct ObjectFormat {
  enum class ClassWord { fourBytes, eightBytes, inMark };

  explicit ObjectFormat(const Context& context);

  // These read `headerBytes` of an object.
  uint64_t markOf(const uint8_t* object) const { return loadUnsigned(object, wordSize, byteOrder); }
  [[gnu::always_inline]] uint64_t classWordOf(const uint8_t* object) const {
    if (classWord == ClassWord::inMark) return load<uint64_t>(object, byteOrder) >> classShift;
    return loadUnsigned(object + classOffset, classPointers.bytes, byteOrder);
  }

  /// The class word of that class's instances.
  uint64_t encodeClass(Address klass) const {
    return (klass - classPointers.base) >> classPointers.shift;
  }
  /// Whether a collector has put its own tag in the mark word.
  bool isTaggedByCollector(uint64_t mark) const { return (mark & lockMask) == markedTag; }

  unsigned wordSize;
  std::endian byteOrder;
  SlotEncoding classPointers;
  ClassWord classWord;
  unsigned classOffset;
  unsigned classShift = 0;
  unsigned headerBytes;  ///< An array's length follows.
  unsigned alignment;
  uint64_t lockMask;
  uint64_t markedTag;
};

/// Klass::_layout_helper, decoded.
struct KlassLayout {
  enum class Kind { instance, objectArray, primitiveArray };

  /// Throws CorruptData if it is missing or impossible.
  KlassLayout(const Context& context, Address klass);

  Kind kind = Kind::instance;
  uint32_t bytes = 0;  ///< An instance's size, or the offset of an array's elements.
  unsigned elementShift = 0;
};

}  // namespace jddr::hotspot
