#pragma once

#include "types/context.h"

namespace jddr::openj9::stacks {

/// What an object's lock word says. See runtime/oti/monhelp.h.
struct LockWord {
  Address monitor = 0;  ///< The J9ObjectMonitor of an inflated lock; then the rest is not set.
  Address thread = 0;   ///< The J9VMThread that holds it, or that it is reserved for.
  uint64_t entries = 0;
  bool reserved = false;

  bool operator==(const LockWord&) const = default;
};

LockWord decodeLockWord(const Context& context, uint64_t word);

}  // namespace jddr::openj9::stacks
