#include "openj9/stacks/stack_walker.h"

#include "base/text.h"

namespace jddr::openj9::stacks {
namespace {

/// A compiled frame that the walk has yet to read.
struct CompiledCaller {
  Address pcAddress = 0;  ///< Where its pc is kept; 0 if that is in a register.
  Address pc = 0;
  Address sp = 0;
  ResolveType stoppedFor = ResolveType::other;
};

/// Interpreted and compiled frames share one stack, in alternating runs. Each frame's base is above
/// the last one's, which bounds the walk.
class StackWalker {
 public:
  StackWalker(const Jvm& jvm, const code::CodeIndex& code, Stack& stack)
      : jvm_(jvm),
        context_(jvm.context()),
        code_(code),
        interpreter_(J9JavaVMPointer::cast(javaVm(jvm)), code),
        stack_(stack),
        unvisited_(stack.top.range),
        entry_(stack.top.entry),
        j2iFrame_(stack.top.j2iFrame),
        decompilation_(context_, stack.top.decompilations) {}

  void walk() {
    InterpreterState state = stack_.top.interpreter;
    if (stack_.top.compiled) state = walkCompiledRun(leaveRunningFrame(*stack_.top.compiled));
    while (!interpreter_.isEnd(state)) state = walkInterpreterFrame(state);
    if (state.sp != stack_.top.range.end)
      throw CorruptData(state.sp, "the frames end before the stack does");
  }

 private:
  InterpreterState walkInterpreterFrame(const InterpreterState& state) {
    if (!stack_.top.range.contains(state.sp))
      throw CorruptData(state.sp, "{} is outside the Java stack", hex(state.sp));
    StackFrame& frame = add(interpreter_.read(state, j2iFrame_));
    if (frame.kind == FrameKind::callIn) entry_ = entryStateOf({context_, entry_.older});
    if (hasFlag(frame, FrameFlags::J9_STACK_FLAGS_JIT_TRANSITION_TO_INTERPRETER_MASK(context_)))
      return walkCompiledRun(leaveTransition(frame));
    return interpreter_.callerOf(frame);
  }

  CompiledCaller leaveTransition(StackFrame& frame) {
    if (frame.kind == FrameKind::resolve) return leaveResolveFrame(frame);
    if (frame.kind == FrameKind::j2i) {
      const J9SFJ2IFramePointer j2i(context_, frame.header);
      entry_.i2jState = j2i.i2jState().address();
      j2iFrame_ = j2i.previousJ2iFrame().address();
      frame.savedRegisters = j2i.previousJ2iFrameEA().add(1).address();
      return returnTo(j2i.returnAddressEA(), j2i.taggedReturnSP().untag().address());
    }
    // A native method keeps the return address in place of its caller's method.
    const auto saved = J9SFStackFramePointer(context_, frame.base + word()).sub(1);
    if (frame.kind == FrameKind::jniCallOut)
      return returnTo(saved.savedCPEA(), frame.base + word());
    frame.savedRegisters = entry_.savedRegisters;
    return returnTo(saved.savedCPEA(), linkage().calleePops ? above(frame.arg0, word())
                                                            : saved.savedA0().untag().address());
  }

  CompiledCaller leaveResolveFrame(StackFrame& frame) {
    const J9SFJITResolveFramePointer resolve(context_, frame.header);
    CompiledCaller caller =
        returnTo(resolve.returnAddressEA(), resolve.taggedRegularReturnSP().untag().address());
    caller.stoppedFor = resolveTypeOf(context_, frame.flags);
    if (linkage().calleePops) caller.sp = above(caller.sp, resolve.parmCount().slotsToBytes());
    frame.savedRegisters = entry_.savedRegisters;
    if (caller.stoppedFor == ResolveType::data) {
      frame.savedRegisters = above(caller.sp, linkage().slotsBeforeDataResolveSaves * word());
      caller.sp = above(caller.sp, linkage().dataResolveSlots * word());
      return caller;
    }
    PendingCall call = readPendingCall(jvm_, code_, frame, realPcOf(caller), caller.sp);
    frame.pendingReferences = std::move(call.references);
    caller.sp = call.callerSp;
    return caller;
  }

  CompiledCaller leaveRunningFrame(const CompiledStart& start) {
    StackFrame frame;
    frame.pc = start.pc;
    frame.sp = start.sp;
    frame.base = start.base;
    frame.body = code_.compiledAt(start.pc);
    frame.guessed = true;
    // Maps are found by return addresses, which are past the instruction that they describe.
    return addCompiledFrame(frame, start.pc + 1);
  }

  InterpreterState walkCompiledRun(CompiledCaller caller) {
    for (;;) {
      StackFrame frame;
      frame.pc = realPcOf(caller);
      frame.body = code_.compiledAt(frame.pc);
      if (frame.body == nullptr) break;
      if (isDecompiled(caller)) {
        frame.decompilation = decompilation_.address();
        decompilation_ = decompilation_.next();
      }
      const bool isUnbuilt = caller.stoppedFor == ResolveType::stackOverflow;
      if (isUnbuilt || caller.stoppedFor == ResolveType::failedMethodLock)
        frame.kind = FrameKind::prologue;
      frame.sp = caller.sp;
      frame.base = above(caller.sp, isUnbuilt ? 0 : frame.body->frameBytes());
      caller = addCompiledFrame(frame, frame.pc);
    }
    if (!code_.returnsToInterpreter(caller.pc)) {
      throw CorruptData(caller.pcAddress, "{} is no return address of compiled code",
                        hex(caller.pc));
    }
    return resumedState({context_, entry_.i2jState});
  }

  /// With the methods that are inlined at `mappedPc`.
  CompiledCaller addCompiledFrame(StackFrame frame, Address mappedPc) {
    const code::CompiledMethod& body = *frame.body;
    const bool isPrologue = frame.kind == FrameKind::prologue;
    claim(frame.base);
    frame.arg0 = above(frame.base, body.argumentBytes());
    const std::vector<code::InlinedScope> scopes = body.scopesAt(mappedPc);
    for (const code::InlinedScope& scope : scopes) {
      const bool isOutermost = &scope == &scopes.back();
      if (isPrologue && !isOutermost) continue;
      if (!isPrologue) frame.kind = isOutermost ? FrameKind::compiled : FrameKind::inlined;
      frame.method = &code_.method(scope.method);
      frame.bci = scope.bci;
      frame.monitorMask = scope.monitorMask;
      push(frame);
    }
    const Address lastOwnSlot = linkage().calleePops ? frame.arg0 : frame.base;
    return returnTo({context_, frame.base}, above(lastOwnSlot, word()));
  }

  static CompiledCaller returnTo(const PointerPointer& returnAddress, Address sp) {
    return {returnAddress.address(), returnAddress.at(0).address(), sp};
  }

  /// A frame that must resume in the interpreter has had its return address replaced.
  bool isDecompiled(const CompiledCaller& caller) const {
    return !decompilation_.isNull() && decompilation_.pcAddress().address() == caller.pcAddress &&
           code_.compiledAt(caller.pc) == nullptr;
  }

  Address realPcOf(const CompiledCaller& caller) const {
    const Address pc = isDecompiled(caller) ? decompilation_.pc().address() : caller.pc;
    // A handler's address is the start of an instruction, not the end of a call.
    return caller.stoppedFor == ResolveType::exceptionCatch ? pc + 1 : pc;
  }

  StackFrame& add(StackFrame frame) {
    if (frame.sp > frame.header || frame.pushedBytes > frame.header - frame.sp)
      throw CorruptData(frame.sp, "a frame's slots overlap its header");
    claim(frame.base);
    return push(std::move(frame));
  }

  void claim(Address base) {
    if (!unvisited_.contains(base))
      throw CorruptData(base, "a frame is out of order or outside the Java stack");
    unvisited_.start = base + 1;
  }

  StackFrame& push(StackFrame frame) {
    if (stack_.frames.size() == kMaxFrames)
      throw CorruptData(frame.sp, "there are too many frames");
    return stack_.frames.emplace_back(std::move(frame));
  }

  static bool hasFlag(const StackFrame& frame, uint64_t flag) { return (frame.flags & flag) != 0; }
  const code::Linkage& linkage() const { return code::linkageOf(context_.target()); }
  Address above(Address slot, Scalar bytes) const {
    return VoidPointer(context_, slot).addOffset(bytes).address();
  }
  uint64_t word() const { return context_.wordSize(); }

  const Jvm& jvm_;
  const Context& context_;
  const code::CodeIndex& code_;
  InterpreterFrames interpreter_;
  Stack& stack_;
  AddressRange unvisited_;
  EntryState entry_;
  Address j2iFrame_;
  J9JITDecompilationInfoPointer decompilation_;
};

}  // namespace

Stack walkStack(const Jvm& jvm, const code::CodeIndex& code, const StackTop& top) {
  Stack stack;
  stack.top = top;
  try {
    StackWalker(jvm, code, stack).walk();
  } catch (const CorruptData& damage) {
    stack.damage = damage;
  }
  return stack;
}

}  // namespace jddr::openj9::stacks
