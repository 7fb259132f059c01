#pragma once

#include "jvm/jvm.h"

namespace jddr::openj9 {

std::unique_ptr<Classes> readClasses(const Jvm& jvm, Diagnostics& damage);

}  // namespace jddr::openj9
