#include "hotspot/stacks/frame_layout.h"

#include <array>

#include "base/errors.h"

namespace jddr::hotspot::execution {
namespace {

// JDK 9 added the mirror.
constexpr InterpreterLayout withoutMirror(int nativeResult) {
  return {.method = -3,
          .cache = -5,
          .locals = -6,
          .bytecodePointer = -7,
          .monitorTop = -8,
          .monitorBottom = -8,
          .senderSp = -1,
          .lastSp = -2,
          .nativeResult = nativeResult};
}

constexpr std::array kX86Interpreters = {InterpreterLayout{.method = -3,
                                                           .cache = -6,
                                                           .locals = -7,
                                                           .bytecodePointer = -8,
                                                           .monitorTop = -9,
                                                           .monitorBottom = -9,
                                                           .senderSp = -1,
                                                           .lastSp = -2,
                                                           .nativeResult = 2},
                                         withoutMirror(2)};

constexpr std::array kAarch64Interpreters = {InterpreterLayout{.method = -3,
                                                               .cache = -7,
                                                               .locals = -8,
                                                               .bytecodePointer = -9,
                                                               .monitorTop = -10,
                                                               .monitorBottom = -10,
                                                               .senderSp = -1,
                                                               .lastSp = -2,
                                                               .nativeResult = 3},
                                             withoutMirror(3)};

constexpr std::array kPpc64Interpreters = {InterpreterLayout{.method = -13,
                                                             .cache = -9,
                                                             .locals = -11,
                                                             .bytecodePointer = -8,
                                                             .monitorTop = -10,
                                                             .monitorBottom = -13,
                                                             .senderSp = -4,
                                                             .nextOperand = -7,
                                                             .nativeResult = -3}};

constexpr std::array kS390Interpreters = {InterpreterLayout{.method = -13,
                                                            .cache = -9,
                                                            .locals = -11,
                                                            .bytecodePointer = -8,
                                                            .monitorTop = -10,
                                                            .monitorBottom = -13,
                                                            .senderSp = -5,
                                                            .nextOperand = -6,
                                                            .nativeResult = -3}};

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
