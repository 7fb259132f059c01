#pragma once

#include <string_view>
#include <vector>

#include "base/target.h"

namespace jddr::openj9::code {

/// How compiled code calls and saves on one CPU. The VM has this in code and describes none of it:
/// see runtime/oti/stackwalk.h, runtime/util/jitregs.c and MethodMetaData.c. Sizes are in slots.
struct Linkage {
  /// How a method's registerSaveDescription says what its prologue saved, and where.
  enum class Saves { pushed, maskThenOffset, offsetThenMask, power };

  /// By the JIT's number for each, which is also its place in a saved set.
  std::vector<std::string_view> registers;
  std::vector<unsigned> argumentRegisters;
  /// In the order in which a J2I frame keeps them.
  std::vector<unsigned> preservedRegisters;
  std::string_view javaStackPointer;
  Saves saves = Saves::maskThenOffset;

  // What the glue between compiled code and a helper pushes.
  unsigned dataResolveSlots = 0;
  unsigned slotsBeforeDataResolveSaves = 0;
  unsigned recompilationSlots = 0;
  unsigned staticResolveSlots = 0;
  unsigned virtualResolveSlots = 0;

  bool hasFloatArgumentRegisters = true;
  /// 32-bit x86: a helper's parameters are on the stack, and a callee pops its arguments.
  bool calleePops = false;
  bool registerMapStartsHigh = false;
  bool alignedMaps = false;
  uint32_t internalPointerBit = 0x8000'0000;
};

/// Throws Unanswerable for a CPU that OpenJ9 has no compiler for.
const Linkage& linkageOf(const Target& target);

}  // namespace jddr::openj9::code
