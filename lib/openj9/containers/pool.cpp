#include "openj9/containers/containers.h"

namespace jddr::openj9 {

void forEachInPool(J9PoolPointer pool, const ElementVisitor& visit) {
  if (pool.isNull()) return;
  const UDATA elementBytes = pool.bytesPerElement();
  const uint32_t capacity = pool.elementsPerPuddle().as<uint32_t>();
  uint64_t found = 0;
  const auto visitPuddle = [&](J9PoolPuddlePointer puddle) {
    // A set bit marks a free element; the first element has the highest bit of the first U32.
    const auto bitmap = U32Pointer::cast(puddle.add(1));
    const VoidPointer elements = puddle.firstElementAddress();
    if (elementBytes == 0 || (U32Pointer::cast(elements) - bitmap) * 32 < int64_t{capacity})
      throw CorruptData(puddle.address(), "the puddle has no room for {} elements of {} bytes",
                        capacity, elementBytes.value());
    for (uint64_t first = 0; first < capacity; first += 32) {
      const uint32_t freeBits = bitmap.at(first / 32).value();
      for (uint64_t index = first; index < std::min<uint64_t>(capacity, first + 32); ++index) {
        if ((freeBits >> (31 - index % 32) & 1) != 0) continue;
        ++found;
        visit(elements.addOffset(elementBytes * index));
      }
    }
  };
  forEachLinked(pool.puddleList().nextPuddle(), &J9PoolPuddlePointer::nextPuddle, visitPuddle);
  checkCount(pool.address(), found, pool.puddleList().numElements().value());
}

}  // namespace jddr::openj9
