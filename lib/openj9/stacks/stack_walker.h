#pragma once

#include "openj9/stacks/stack.h"

namespace jddr::openj9::stacks {

/// Every frame from `top` down. Damage ends the walk, and is kept with the frames before it.
Stack walkStack(const Jvm& jvm, const code::CodeIndex& code, const StackTop& top);

/// Whether the thread may have been running Java code. If so, what it last saved of its pc and
/// stack pointer may be out of date.
bool mayBeRunning(const J9VMThreadPointer& thread);

/// Walks the stack of such a thread from the best start that there is, and marks what is a guess.
Stack walkRunningStack(const Jvm& jvm, const code::CodeIndex& code, const J9VMThreadPointer& thread,
                       const std::optional<Registers>& registers);

/// Reads the frames that the interpreter builds, as runtime/vm/swalk.c lays them out.
class InterpreterFrames {
 public:
  InterpreterFrames(const J9JavaVMPointer& vm, const code::CodeIndex& code);

  bool isEnd(const InterpreterState& state) const { return state.pc == endOfStack_; }
  /// `j2iFrame` is the base of the innermost J2I frame that the walk has not yet left.
  StackFrame read(const InterpreterState& state, Address j2iFrame) const;
  /// For a frame that the interpreter called.
  InterpreterState callerOf(const StackFrame& frame) const;

 private:
  StackFrame readSpecial(const InterpreterState& state) const;
  StackFrame readCallIn(const InterpreterState& state) const;
  StackFrame readBytecode(const InterpreterState& state, Address j2iFrame) const;
  int bciOf(const code::Method& method, Address pc) const;
  template <class Header>
  void placeHeader(StackFrame& frame, const Header& header) const;
  template <class Header>
  Header headerEndingAt(Address base) const;

  const Context& context_;
  const code::CodeIndex& code_;
  Address endOfStack_;
  Address lastSpecialType_;
  Address callInPc_;
  Address placeholderPc_ = 0;
};

/// Why compiled code called a helper.
enum class ResolveType {
  other,
  data,
  staticMethod,
  specialMethod,
  virtualMethod,  ///< Also an interface method.
  interfaceLookup,
  recompilation,
  induceOsr,
  stackOverflow,
  failedMethodLock,
  exceptionCatch,
};

ResolveType resolveTypeOf(const Context& context, uint64_t frameFlags);

/// A call that compiled code had begun when it needed a helper.
struct PendingCall {
  Address callerSp = 0;
  /// No stack map covers the arguments, which may still be in saved registers.
  std::vector<Address> references;
};

/// `sp` is just above the resolve frame, and `pc` is where it returns to. If no call is pending,
/// the caller's stack pointer is `sp`.
PendingCall readPendingCall(const Jvm& jvm, const code::CodeIndex& code, const StackFrame& resolve,
                            Address pc, Address sp);

}  // namespace jddr::openj9::stacks
