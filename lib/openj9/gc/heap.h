#pragma once

#include "jvm/jvm.h"

namespace jddr::openj9::gc {

std::unique_ptr<Heap> readHeap(const Jvm& jvm, Diagnostics& damage);

}  // namespace jddr::openj9::gc
