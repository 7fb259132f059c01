#pragma once

#include "hotspot/code/code_cache.h"
#include "jvm/jvm.h"

namespace jddr::hotspot::execution {

/// The generated code, the Method or the bytecodes that hold `address`.
std::optional<CodeLocation> locateCode(const Jvm& jvm, const CodeCache& cache, Address address);

}  // namespace jddr::hotspot::execution
