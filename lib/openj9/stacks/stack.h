#pragma once

#include <optional>
#include <vector>

#include "openj9/code/code_index.h"
#include "structures/openj9/stacks.h"

namespace jddr::openj9::stacks {

/// The interpreter's registers. A small `pc` is the type of a special frame, and then `literals`
/// counts the bytes of references pushed below it; in a bytecode frame it is the J9Method.
struct InterpreterState {
  Address pc = 0;
  Address sp = 0;
  Address literals = 0;
  Address arg0 = 0;
};

/// What a J9VMEntryLocalStorage keeps for one entry from C into Java.
struct EntryState {
  Address savedRegisters = 0;  ///< Where the last call out of compiled code left them.
  Address i2jState = 0;        ///< Where the interpreter last called compiled code.
  Address older = 0;
};

/// The innermost frame of a thread that is in compiled code.
struct CompiledStart {
  Address pc = 0;
  Address sp = 0;
  Address base = 0;
};

/// Where the walk of a thread's or a continuation's stack starts.
struct StackTop {
  AddressRange range;
  InterpreterState interpreter;
  std::optional<CompiledStart> compiled;  ///< In place of `interpreter`.
  EntryState entry;
  Address j2iFrame = 0;
  Address decompilations = 0;
  Address monitorRecords = 0;
  Address jniMonitorRecords = 0;
};

StackTop topOf(const J9VMThreadPointer& thread);
StackTop topOf(const J9VMContinuationPointer& continuation);
EntryState entryStateOf(const J9VMEntryLocalStoragePointer& storage);
/// The frame that last called compiled code.
InterpreterState resumedState(const J9I2JStatePointer& saved);

enum class FrameKind {
  bytecode,
  j2i,  ///< A bytecode frame that compiled code called.
  special,
  method,
  internalNative,
  jniNative,
  methodType,
  callIn,
  resolve,     ///< Compiled code called a helper.
  jniCallOut,  ///< Compiled code called a JNI function directly.
  inlined,
  compiled,
  prologue,  ///< A compiled method that has not begun: the stack must grow, or its lock failed.
};

/// A frame as the VM has it, which need not be a Java method's.
struct StackFrame {
  FrameKind kind = FrameKind::special;
  const code::Method* method = nullptr;
  std::optional<int> bci;
  Address pc = 0;
  Address sp = 0;      ///< Its lowest slot.
  Address header = 0;  ///< The J9SF... structure, above what the frame has pushed.
  Address base = 0;    ///< The header's last word, or compiled code's return address.
  Address arg0 = 0;
  uint64_t flags = 0;
  uint64_t pushedBytes = 0;  ///< Of references, below a special frame's header.
  bool invisible = false;
  bool guessed = false;

  const code::CompiledMethod* body = nullptr;
  Bytes monitorMask;
  Address decompilation = 0;   ///< The record of a compiled frame that will resume interpreted.
  Address savedRegisters = 0;  ///< The compiled caller's, if it has one.
  std::vector<Address> pendingReferences;  ///< In the arguments of the call being resolved.

  bool isJava() const { return method != nullptr && !invisible; }
  bool isInterpreted() const { return kind == FrameKind::bytecode || kind == FrameKind::j2i; }
};

/// A walked stack.
struct Stack {
  StackTop top;
  std::vector<StackFrame> frames;      ///< Innermost first.
  std::optional<CorruptData> damage;   ///< Why the frames stop early.
  std::optional<Registers> registers;  ///< Of a thread that was running compiled code.
  std::string doubt;                   ///< Why all the frames are guesses, if they are.
};

/// The compiled frame that the thread was in, rather than calling from; null if there is none.
const StackFrame* runningFrameOf(const Stack& stack);

/// "Bytecode", "JIT resolve": as the VM's verbose stack walk calls it.
std::string_view nameOf(FrameKind kind);

}  // namespace jddr::openj9::stacks
