#pragma once

#include "jvm/jvm.h"

namespace jddr::openj9::gc {

/// The identity hash of an object that has not moved since it was first asked for.
int32_t hashOfAddress(const Jvm& jvm, Address object);

}  // namespace jddr::openj9::gc
