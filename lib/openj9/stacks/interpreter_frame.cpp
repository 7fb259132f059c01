
#include "base/text.h"
#include "openj9/stacks/stack_walker.h"

namespace jddr::openj9::stacks {
namespace {

/// A call-in's or a placeholder's pc is past its own invoke once the callee has returned.
bool isAtOrAfterInvoke(Address pc, Address invoke) {
  constexpr uint64_t kInvokeBytes = 3;
  return invoke != 0 && (pc == invoke || pc == invoke + kInvokeBytes);
}

FrameKind kindOfSpecialFrame(const Context& vm, const InterpreterState& state) {
  using enum FrameKind;
  const uint64_t type = state.pc;
  if (type == FrameTypes::J9SF_FRAME_TYPE_JNI_NATIVE_METHOD(vm)) return jniNative;
  if (type == FrameTypes::J9SF_FRAME_TYPE_NATIVE_METHOD(vm)) return internalNative;
  if (type == FrameTypes::J9SF_FRAME_TYPE_METHOD(vm)) return method;
  if (type == FrameTypes::J9SF_FRAME_TYPE_GENERIC_SPECIAL(vm)) return special;
  if (type == FrameTypes::J9SF_FRAME_TYPE_JIT_RESOLVE(vm)) return resolve;
  if (type == FrameTypes::J9SF_FRAME_TYPE_JIT_JNI_CALLOUT(vm)) return jniCallOut;
  if (type == FrameTypes::J9SF_FRAME_TYPE_METHODTYPE(vm)) return methodType;
  throw CorruptData(state.sp, "{} is no type of frame", type);
}

}  // namespace

InterpreterFrames::InterpreterFrames(const J9JavaVMPointer& vm, const code::CodeIndex& code)
    : context_(vm.context()),
      code_(code),
      endOfStack_(FrameTypes::J9SF_FRAME_TYPE_END_OF_STACK(context_)),
      lastSpecialType_(FrameTypes::J9SF_MAX_SPECIAL_FRAME_TYPE(context_)),
      callInPc_(vm.callInReturnPC().address()) {
  if (const auto pc = vm.impdep1PC()) placeholderPc_ = pc->address();
}

template <class Header>
void InterpreterFrames::placeHeader(StackFrame& frame, const Header& header) const {
  frame.header = header.address();
  frame.base = header.add(1).address() - context_.wordSize();
  frame.flags = header.specialFrameFlags().value();
}

template <class Header>
Header InterpreterFrames::headerEndingAt(Address base) const {
  return Header(context_, base + context_.wordSize()).sub(1);
}

StackFrame InterpreterFrames::read(const InterpreterState& state, Address j2iFrame) const {
  StackFrame frame = state.pc <= lastSpecialType_             ? readSpecial(state)
                     : isAtOrAfterInvoke(state.pc, callInPc_) ? readCallIn(state)
                                                              : readBytecode(state, j2iFrame);
  frame.pc = state.pc;
  frame.sp = state.sp;
  frame.arg0 = state.arg0;
  frame.invisible = VoidPointer(context_, context_.memory().readWord(frame.base))
                        .anyBitsIn(FrameFlags::J9SF_A0_INVISIBLE_TAG(context_));
  return frame;
}

StackFrame InterpreterFrames::readSpecial(const InterpreterState& state) const {
  StackFrame frame;
  frame.kind = kindOfSpecialFrame(context_, state);
  frame.pushedBytes = state.literals;
  const Address header = state.sp + state.literals;
  if (frame.kind == FrameKind::special) {
    placeHeader(frame, J9SFSpecialFramePointer(context_, header));
  } else if (frame.kind == FrameKind::methodType) {
    placeHeader(frame, J9SFMethodTypeFramePointer(context_, header));
  } else if (frame.kind == FrameKind::resolve) {
    placeHeader(frame, J9SFJITResolveFramePointer(context_, header));
    if ((frame.flags & FrameFlags::J9_STACK_FLAGS_JIT_RESOLVE_FRAME(context_)) == 0)
      throw CorruptData(header, "a resolve frame's flags are not those of one");
  } else {
    const J9SFMethodFramePointer methodFrame(context_, header);
    placeHeader(frame, methodFrame);
    if (!methodFrame.method().isNull())
      frame.method = &code_.method(methodFrame.method().address());
  }
  return frame;
}

StackFrame InterpreterFrames::readCallIn(const InterpreterState& state) const {
  StackFrame frame;
  frame.kind = FrameKind::callIn;
  frame.pushedBytes = state.literals;
  placeHeader(frame, headerEndingAt<J9SFJNICallInFramePointer>(state.arg0));
  return frame;
}

StackFrame InterpreterFrames::readBytecode(const InterpreterState& state, Address j2iFrame) const {
  StackFrame frame;
  frame.base = state.arg0;
  // Only a J2I frame for MethodHandle.invokeExact has no method.
  if (state.literals != 0 || state.arg0 != j2iFrame) {
    frame.method = &code_.method(state.literals);
    frame.bci = bciOf(*frame.method, state.pc);
    const code::RomMethod& rom = frame.method->rom();
    const unsigned slots = rom.localSlots() + (rom.hasHiddenLocal() ? 1 : 0);
    frame.base = UDATAPointer(context_, state.arg0).sub(slots).address();
  }
  if (frame.base == j2iFrame) {
    frame.kind = FrameKind::j2i;
    placeHeader(frame, headerEndingAt<J9SFJ2IFramePointer>(frame.base));
  } else {
    frame.kind = FrameKind::bytecode;
    frame.header = headerEndingAt<J9SFStackFramePointer>(frame.base).address();
  }
  return frame;
}

int InterpreterFrames::bciOf(const code::Method& method, Address pc) const {
  if (isAtOrAfterInvoke(pc, placeholderPc_)) return 0;
  for (const AddressRange bytecodes : {method.bytecodes(), method.rom().bytecodes()})
    if (bytecodes.contains(pc)) return static_cast<int>(pc - bytecodes.start);
  throw CorruptData(pc, "the pc {} is not in {}", hex(pc), method.sourceName());
}

InterpreterState InterpreterFrames::callerOf(const StackFrame& frame) const {
  const auto saved = headerEndingAt<J9SFStackFramePointer>(frame.base);
  return {saved.savedPC().address(), UDATAPointer(context_, frame.arg0).add(1).address(),
          saved.savedCP().address(), saved.savedA0().untag().address()};
}

}  // namespace jddr::openj9::stacks
