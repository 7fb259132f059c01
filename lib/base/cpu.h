#pragma once

namespace jddr::cpu {

// What this processor has beyond the x86-64 baseline. Each use has a portable form too, which
// GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2 chooses.

extern const bool kHasAvx2;
/// popcnt, and a pdep that is not microcode.
extern const bool kHasBitInstructions;

}  // namespace jddr::cpu
