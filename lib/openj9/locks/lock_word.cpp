#include "openj9/locks/monitors.h"
#include "structures/openj9/stacks.h"

namespace jddr::openj9::stacks {

LockWord decodeLockWord(const Context& vm, uint64_t word) {
  const uint64_t inflated = LockBits::OBJECT_HEADER_LOCK_INFLATED(vm);
  if ((word & inflated) != 0) return {.monitor = word & ~inflated};

  const Scalar bits = word & LockBits::OBJECT_HEADER_LOCK_BITS_MASK(vm);
  LockWord lock{.thread = word - bits.bits()};
  if (lock.thread == 0) return lock;
  lock.reserved = bits.anyBitsIn(LockBits::OBJECT_HEADER_LOCK_RESERVED(vm));
  // A plain lock counts from its second entry. The other two kinds can name a thread and be free.
  if (bits.anyBitsIn(LockBits::OBJECT_HEADER_LOCK_LEARNING(vm).value_or(0))) {
    lock.entries =
        (bits >> LockBits::OBJECT_HEADER_LOCK_LEARNING_RECURSION_OFFSET(vm).value_or(0)).bits();
  } else {
    lock.entries = (bits >> LockBits::OBJECT_HEADER_LOCK_V2_RECURSION_OFFSET(vm)).bits();
    if (!lock.reserved) ++lock.entries;
  }
  return lock;
}

}  // namespace jddr::openj9::stacks
