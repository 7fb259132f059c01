#pragma once

#include "jvm/jvm.h"

namespace jddr::hotspot {

std::unique_ptr<ObjectModel> readObjectModel(const Jvm& jvm, Diagnostics& damage);

}  // namespace jddr::hotspot
