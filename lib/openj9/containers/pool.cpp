#include "openj9/containers/pool.h"

#include <fmt/format.h>

#include "openj9/containers/linked_list.h"

namespace jddr::openj9 {

void forEachInPool(J9PoolPointer pool, const ElementVisitor& visit) {
  if (pool.isNull()) return;
  const AddressSpace& memory = pool.memory();
  const uint64_t elementBytes = pool.bytesPerElement().as<uint32_t>();
  const uint64_t capacity = pool.elementsPerPuddle().as<uint32_t>();
  forEachLinked(
      pool.puddleList().nextPuddle(), &J9PoolPuddlePointer::nextPuddle,
      [&](J9PoolPuddlePointer puddle) {
        // A set bit marks a free element; the first element has the highest bit of the first U32.
        const AddressRange bitmap{puddle.add(1).address(), puddle.firstElementAddress().address()};
        if (elementBytes == 0 || bitmap.empty() || bitmap.size() < alignUp(capacity, 32) / 8)
          throw CorruptData(puddle.address(),
                            fmt::format("the puddle has no room for {} elements of {} bytes",
                                        capacity, elementBytes));
        for (uint64_t first = 0; first < capacity; first += 32) {
          const auto freeBits = memory.read<uint32_t>(bitmap.start + first / 8);
          for (uint64_t index = first; index < std::min(capacity, first + 32); ++index)
            if ((freeBits >> (31 - index % 32) & 1) == 0)
              visit({pool.context(), bitmap.end + index * elementBytes});
        }
      });
}

}  // namespace jddr::openj9
