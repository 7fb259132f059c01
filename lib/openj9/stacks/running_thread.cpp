
#include "openj9/stacks/stack_walker.h"

namespace jddr::openj9::stacks {
namespace {

/// How far above its stack pointer a prologue, a snippet or glue code may have a return address.
constexpr uint64_t kMaxGlueSlots = 64;
constexpr uint64_t kMaxSlotsToInterpreter = 512;
/// From a compiled method's first argument to its interpreted caller's stack pointer.
constexpr uint64_t kMaxAlignmentSlots = 3;

/// Tries starts in order of trust. A start counts only if the walk from it reaches the stack's end.
class RunningStackFinder {
 public:
  RunningStackFinder(const Jvm& jvm, const code::CodeIndex& code, const J9VMThreadPointer& thread,
                     const std::optional<Registers>& registers)
      : jvm_(jvm), code_(code), thread_(thread), registers_(registers), saved_(topOf(thread)) {}

  Stack find() {
    std::optional<Stack> stack = fromRegisters();
    if (!stack) stack = fromInterpreter();
    if (!stack) stack = fromSavedState();
    if (!stack) stack = fromHelperCall();
    if (!stack) stack = fromLastCompiledCall();
    if (!stack) return walkStack(jvm_, code_, saved_);
    if (!registers_ && stack->doubt.empty())
      stack->doubt = "it was running and the dump has no registers for it";
    if (!stack->doubt.empty())
      for (StackFrame& frame : stack->frames) frame.guessed = true;
    return std::move(*stack);
  }

 private:
  std::optional<Stack> fromRegisters() const {
    if (!registers_ || javaVm(jvm_).jitConfig().isNull()) return std::nullopt;
    const Address sp = registers_->named(code::linkageOf(jvm_.memory().target()).javaStackPointer)
                           .value_or(registers_->sp);
    if (!saved_.range.contains(sp)) return std::nullopt;
    std::optional<Stack> stack;
    if (code_.compiledAt(registers_->pc) != nullptr) {
      stack = fromInsideBody(registers_->pc, sp);
    } else if (sp == registers_->sp) {  // On x86, only compiled code and glue use the Java stack.
      stack = fromGlue(sp);
    }
    if (stack) stack->registers = registers_;
    return stack;
  }

  std::optional<Stack> fromInsideBody(Address pc, Address sp) const {
    const uint64_t frameBytes = code_.compiledAt(pc)->frameBytes();
    if (auto stack = fromCompiledFrame({pc, sp, sp + frameBytes})) return stack;
    // A prologue or an epilogue has less on the stack than that, and a snippet more.
    for (uint64_t slot = 0; slot < kMaxGlueSlots + frameBytes / word(); ++slot)
      if (auto stack = fromCompiledFrame({pc, sp, sp + slot * word()})) return stack;
    return std::nullopt;
  }

  std::optional<Stack> fromGlue(Address sp) const {
    for (uint64_t slot = 0; slot < kMaxGlueSlots; ++slot) {
      const Address returnAddress = sp + slot * word();
      if (auto stack = fromReturnAddress(wordAt(returnAddress), returnAddress + word()))
        return stack;
    }
    return std::nullopt;
  }

  /// The interpreter tells the J9VMThread where it is only before it calls out.
  std::optional<Stack> fromInterpreter() const {
    const std::optional<InterpreterState> running = findInterpreter();
    if (!running) return std::nullopt;
    if (hasCalledCompiledCode(*running) && (ifWhole(saved_) || fromHelperCall()))
      return std::nullopt;
    StackTop top = saved_;
    top.interpreter = *running;
    std::optional<Stack> stack = fromBytecodeFrame(top);
    if (stack)
      jvm_.context().noteRecognised("the interpreter's state, on a running thread's C stack");
    return stack;
  }

  /// VM_BytecodeInterpreter is not described, but starts with the VM, the thread, arg0EA and
  /// literals. It is a local of the loop that the thread's innermost entry into Java has called, so
  /// the C stack below that entry is searched for this VM's address, this thread's, and then one
  /// in its Java stack. The state counts only if a walk from it reaches the stack's end.
  std::optional<InterpreterState> findInterpreter() const {
    const Address entry = thread_.entryLocalStorage().address();
    for (uint64_t slot = 1; slot < kMaxSlotsToInterpreter; ++slot) {
      const Address at = entry - slot * word();
      if (wordAt(at) == jvm_.anchor() && wordAt(at + word()) == thread_.address() &&
          saved_.range.contains(wordAt(at + 2 * word())))
        return InterpreterState{.literals = wordAt(at + 3 * word()),
                                .arg0 = wordAt(at + 2 * word())};
    }
    return std::nullopt;
  }

  /// When the interpreter leaves for compiled code, it may leave the caller's state behind.
  bool hasCalledCompiledCode(const InterpreterState& state) const {
    const InterpreterState caller = resumedState({jvm_.context(), saved_.entry.i2jState});
    return state.arg0 == caller.arg0 && state.literals == caller.literals;
  }

  std::optional<Stack> fromSavedState() const {
    return methodIn(saved_.interpreter) != nullptr ? fromBytecodeFrame(saved_) : ifWhole(saved_);
  }

  /// The pc and the stack pointer are in registers, which differ from build to build.
  std::optional<Stack> fromBytecodeFrame(StackTop top) const {
    const code::Method* method = methodIn(top.interpreter);
    if (method == nullptr) return std::nullopt;
    top.interpreter.pc = likelyPcIn(method->bytecodes());
    top.interpreter.sp = top.range.start;
    std::optional<Stack> stack = ifWhole(top);
    if (!stack) return std::nullopt;
    StackFrame& frame = stack->frames.front();
    const UDATAPointer header(jvm_.context(), frame.header);
    frame.sp = std::max(frame.sp, header.sub(method->rom().pointer().maxStack()).address());
    frame.guessed = true;
    if (frame.pc == method->bytecodes().start) frame.bci.reset();
    return stack;
  }

  const code::Method* methodIn(const InterpreterState& state) const {
    try {
      return &code_.method(state.literals);
    } catch (const CorruptData&) {
      return nullptr;  // It counts pushed bytes, or is out of date.
    }
  }

  Address likelyPcIn(AddressRange bytecodes) const {
    if (registers_) {
      for (const Register& each : registers_->all)
        if (bytecodes.contains(each.value)) return each.value;
    }
    return bytecodes.contains(saved_.interpreter.pc) ? saved_.interpreter.pc : bytecodes.start;
  }

  /// A fast helper runs on the C stack and builds no frame.
  std::optional<Stack> fromHelperCall() const {
    if (auto stack = fromReturnAddress(thread_.jitReturnAddress().address(), saved_.interpreter.sp))
      return stack;
    const Address sp = saved_.interpreter.sp;
    // Glue, such as an interface call's, may have called it. The saved pointer is then fresh.
    return hasLeftJavaStack() ? fromGlue(sp) : fromReturnAddress(wordAt(sp), sp + word());
  }

  /// Only on x86, where compiled code runs on the Java stack, do the registers show it.
  bool hasLeftJavaStack() const {
    const Architecture cpu = jvm_.memory().target().architecture;
    return (cpu == Architecture::x86_64 || cpu == Architecture::x86) && registers_ &&
           !saved_.range.contains(registers_->sp);
  }

  std::optional<Stack> fromLastCompiledCall() const {
    if (saved_.entry.i2jState == 0) return std::nullopt;
    StackTop top = saved_;
    top.interpreter = resumedState({jvm_.context(), saved_.entry.i2jState});
    std::optional<Stack> stack = ifWhole(top);
    if (stack) stack->doubt = "it was running compiled code, whose frames cannot be found";
    return stack;
  }

  std::optional<Stack> fromReturnAddress(Address pc, Address sp) const {
    const code::CompiledMethod* body = code_.compiledAt(pc);
    if (body == nullptr) return std::nullopt;
    return fromCompiledFrame({pc - 1, sp, sp + body->frameBytes()});
  }

  std::optional<Stack> fromCompiledFrame(const CompiledStart& start) const {
    StackTop top = saved_;
    top.compiled = start;
    std::optional<Stack> stack = ifWhole(top);
    if (!stack || !joinsInterpreter(*stack)) return std::nullopt;
    jvm_.context().noteRecognised("a running thread's top frame, by a return address");
    return stack;
  }

  /// A return address left by an older call can lead to the interpreter too, but not from here.
  bool joinsInterpreter(const Stack& stack) const {
    const auto caller = std::find_if(stack.frames.begin(), stack.frames.end(),
                                     [](const StackFrame& frame) { return frame.body == nullptr; });
    return caller != stack.frames.end() &&
           caller->sp - std::prev(caller)->arg0 <= kMaxAlignmentSlots * word();
  }

  std::optional<Stack> ifWhole(const StackTop& top) const {
    Stack stack = walkStack(jvm_, code_, top);
    if (stack.damage) return std::nullopt;
    return stack;
  }

  Address wordAt(Address address) const { return jvm_.memory().tryReadWord(address).value_or(0); }
  uint64_t word() const { return jvm_.context().wordSize(); }

  const Jvm& jvm_;
  const code::CodeIndex& code_;
  J9VMThreadPointer thread_;
  const std::optional<Registers>& registers_;
  StackTop saved_;
};

}  // namespace

bool mayBeRunning(const J9VMThreadPointer& thread) {
  // A thread in a JNI call may keep the flag, which the VM takes from it when it must.
  const std::optional<UDATA> inNative = thread.inNative();
  return thread.publicFlags().anyBitsIn(ThreadFlags::J9_PUBLIC_FLAGS_VM_ACCESS(thread.context())) &&
         (!inNative || *inNative == 0);
}

Stack walkRunningStack(const Jvm& jvm, const code::CodeIndex& code, const J9VMThreadPointer& thread,
                       const std::optional<Registers>& registers) {
  return RunningStackFinder(jvm, code, thread, registers).find();
}

}  // namespace jddr::openj9::stacks
