#pragma once

#include "openj9/stacks/stack.h"

namespace jddr::openj9::stacks {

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

}  // namespace jddr::openj9::stacks
