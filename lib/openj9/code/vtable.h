#pragma once

#include "jvm/jvm.h"

namespace jddr::openj9::code {

struct VirtualMethod {
  Address method = 0;
  Address compiledTarget = 0;  ///< Where compiled code jumps to call it; 0 without a JIT.
};

/// Empty for an interface.
std::vector<VirtualMethod> readVirtualTable(const Jvm& jvm, const Class& klass);

}  // namespace jddr::openj9::code
