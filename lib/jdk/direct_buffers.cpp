#include "jdk/library.h"
#include "jdk/object_reader.h"

namespace jddr {

uint64_t directBufferBytes(const Jvm& jvm) {
  constexpr JavaField kReserved{"java.nio.Bits", "RESERVED_MEMORY", "reservedMemory"};
  constexpr JavaField kCount{"java.util.concurrent.atomic.AtomicLong", "value"};
  const ObjectReader reader(jvm);
  const auto counter = reader.getStatic(kReserved);
  if (!counter || counter->bits == 0) return 0;  // No buffer was ever allocated.
  if (counter->type != JavaType::reference) return counter->bits;
  return reader.get(reader.at(counter->address()), kCount).bits;
}

}  // namespace jddr
