#include "hotspot/stacks/frame_layout.h"

#include "base/errors.h"

namespace jddr::hotspot::execution {
namespace {

// The columns are method, cache, locals, bytecodePointer, monitorTop, monitorBottom, senderSp,
// lastSp, nextOperand and nativeResult. A second row is JDK 8's, which has no slot for the mirror.
constexpr InterpreterLayout kX86Interpreters[] = {{-3, -6, -7, -8, -9, -9, -1, -2, 0, 2},
                                                  {-3, -5, -6, -7, -8, -8, -1, -2, 0, 2}};
constexpr InterpreterLayout kAarch64Interpreters[] = {{-3, -7, -8, -9, -10, -10, -1, -2, 0, 3},
                                                      {-3, -5, -6, -7, -8, -8, -1, -2, 0, 3}};
constexpr InterpreterLayout kPpc64Interpreters[] = {{-13, -9, -11, -8, -10, -13, -4, 0, -7, -3}};
constexpr InterpreterLayout kS390Interpreters[] = {{-13, -9, -11, -8, -10, -13, -5, 0, -6, -3}};

constexpr FrameLayout kX86Frames{
    .interpreters = kX86Interpreters, .framePointerNumber = 5, .bytecodePointerRegister = "esi"};
constexpr FrameLayout kAmd64Frames{
    .interpreters = kX86Interpreters, .framePointerNumber = 10, .bytecodePointerRegister = "r13"};
constexpr FrameLayout kAarch64Frames{.interpreters = kAarch64Interpreters,
                                     .callWrapperSlot = -8,
                                     .framePointerNumber = 58,
                                     .bytecodePointerRegister = "x22",
                                     .pcMask = (uint64_t{1} << 48) - 1};
constexpr FrameLayout kPpc64Frames{.interpreters = kPpc64Interpreters,
                                   .hasBackChain = true,
                                   .returnAddressSlot = 2,
                                   .nativeReturnAddressSlot = 2,
                                   .bytecodePointerRegister = "r14"};
constexpr FrameLayout kS390Frames{.interpreters = kS390Interpreters,
                                  .hasBackChain = true,
                                  .returnAddressSlot = 1,
                                  .nativeReturnAddressSlot = 14,
                                  .callWrapperSlot = -4,
                                  .bytecodePointerRegister = "r13"};

}  // namespace

const FrameLayout& frameLayoutOf(const Target& target) {
  switch (target.architecture) {
    case Architecture::x86: return kX86Frames;
    case Architecture::x86_64: return kAmd64Frames;
    case Architecture::aarch64: return kAarch64Frames;
    case Architecture::ppc64: return kPpc64Frames;
    case Architecture::s390x: return kS390Frames;
    default:
      throw Unanswerable(
          "HotSpot's stacks can be read on x86, x86-64, aarch64, ppc64 and s390x only; use the "
          "jhsdb of the dumped JDK");
  }
}

}  // namespace jddr::hotspot::execution
