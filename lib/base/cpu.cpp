#include "base/cpu.h"

#if defined(__x86_64__)
#define _Bool bool  // The header is C, and Clang has no such name in standard C++.
#include <sys/platform/x86.h>
#endif

namespace jddr::cpu {

#if defined(__x86_64__)
const bool kHasAvx2 = (__builtin_cpu_init(), CPU_FEATURE_ACTIVE(AVX2));
const bool kHasBitInstructions = kHasAvx2 && CPU_FEATURE_ACTIVE(BMI2) &&
                                 !__builtin_cpu_is("amdfam15h") && !__builtin_cpu_is("amdfam17h");
#else
const bool kHasAvx2 = false;
const bool kHasBitInstructions = false;
#endif

}  // namespace jddr::cpu
