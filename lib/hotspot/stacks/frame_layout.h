#pragma once

#include <span>
#include <string_view>

#include "base/target.h"

namespace jddr::hotspot::execution {

/// Where the interpreter keeps its state, in words from the frame pointer. 0 where it has none.
struct InterpreterLayout {
  int method = 0;
  int cache = 0;
  int locals = 0;
  int bytecodePointer = 0;
  int monitorTop = 0;
  int monitorBottom = 0;
  int senderSp = 0;
  int lastSp = 0;       ///< The top operand while a Java method is called, or else null.
  int nextOperand = 0;  ///< The first free operand, on CPUs that always save it.
  int nativeResult = 0;
};

/// What the CPU and its port of HotSpot decide. vmStructs describes none of it; the facts are those
/// of cpu/*/frame_*.hpp.
struct FrameLayout {
  /// One for each layout that releases have used. The dump's frames show which is theirs.
  std::span<const InterpreterLayout> interpreters;
  /// A frame starts with its caller's stack pointer, and the return address is in the caller's
  /// frame. Otherwise the return address and the saved frame pointer are just below the caller's.
  bool hasBackChain = false;
  int returnAddressSlot = -1;        ///< From the caller's stack pointer.
  int nativeReturnAddressSlot = -1;  ///< The same, where the callee is C++.
  int callWrapperSlot = 0;           ///< From an entry frame's pointer, unless the VM exports it.
  /// Compiled code may keep a reference in the frame pointer; this is its number in the VM.
  unsigned framePointerNumber = 0;
  std::string_view bytecodePointerRegister;
  uint64_t pcMask = UINT64_MAX;  ///< Clears a pointer authentication code.
};

/// Throws Unanswerable for a CPU whose frames we do not know.
const FrameLayout& frameLayoutOf(const Target& target);

}  // namespace jddr::hotspot::execution
