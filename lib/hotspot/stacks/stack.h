#pragma once

#include <optional>
#include <vector>

#include "hotspot/code/compiled_method.h"
#include "hotspot/code/method.h"
#include "jvm/threads.h"

namespace jddr::hotspot::execution {

/// The registers that find a frame.
struct FramePosition {
  Address pc = 0;
  Address sp = 0;
  Address fp = 0;
  /// An interpreted callee extends its caller's frame. This is the caller's own stack pointer.
  Address unextendedSp = 0;
};

struct InterpreterState {
  unsigned bci = 0;
  Address locals = 0;     ///< Local 0; the others are below it.
  AddressRange monitors;  ///< The operand stack grows down from its start.
  Address topOperand = 0;
  Address senderSp = 0;
  Address nativeResultSlot = 0;
};

/// A frame as it lies on the stack.
struct StackFrame {
  enum class Kind {
    interpreted,
    compiled,
    nativeWrapper,
    stub,
    entry,  ///< C or C++ called Java here.
  };

  Kind kind = Kind::stub;
  FramePosition position;
  CodeBlob blob;                   ///< Unless it is interpreted.
  const Method* method = nullptr;  ///< Unless it is a stub or an entry.
  InterpreterState interpreter;
  Address anchor = 0;       ///< An entry's record of the Java frame before it.
  Address callWrapper = 0;  ///< An entry's JavaCallWrapper, if it has one.
  bool guessed = false;
  bool running = false;   ///< It was found from the registers, and need not be at a safepoint.
  bool narrowed = false;  ///< In a stack chunk whose references the collector has compressed.
  uint16_t color = 0;     ///< Of StackColors.

  bool entersContinuation() const {
    return kind == Kind::nativeWrapper && method->name == "enterSpecial";
  }
};

/// A Java method's frame. One compiled StackFrame holds one for each inlined method too.
struct Activation {
  size_t frame = 0;  ///< An index into Stack::frames.
  const Method* method = nullptr;
  FrameType type = FrameType::interpreted;
  Scope scope;
};

/// Innermost first.
struct Stack {
  std::vector<StackFrame> frames;
  std::vector<Activation> activations;
  std::optional<Registers> registers;  ///< If the first frame is running.
};

}  // namespace jddr::hotspot::execution
