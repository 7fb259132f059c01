#pragma once

#include "types/linked_list.h"

// Every container's walk visits what it can reach, and then throws CorruptData if it met damage.
namespace jddr::openj9 {
using jddr::CycleGuard;
using jddr::forEachLinked;
}  // namespace jddr::openj9
