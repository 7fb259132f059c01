#include "hotspot/stacks/frame_reader.h"

#include "structures/hotspot/code_cache.h"
#include "structures/hotspot/java_threads.h"

namespace jddr::hotspot::execution {

StackFrame FrameReader::frameAt(FramePosition position) const {
  if (!stack_.contains(position.sp) || !stack_.contains(position.unextendedSp))
    throw CorruptData(position.sp, "a frame is outside the stack");
  position.pc &= runtime_.layout.pcMask;
  if (runtime_.layout.hasBackChain) position.fp = runtime_.word(position.sp);

  StackFrame frame{.position = position};
  if (position.pc == runtime_.code.callStubReturn()) {
    frame.kind = StackFrame::Kind::entry;
    frame.callWrapper = findCallWrapper(position);
    frame.anchor = JavaCallWrapperPointer(runtime_.context, frame.callWrapper)._anchor().address();
  } else if (runtime_.code.interpreter().contains(position.pc)) {
    readInterpreted(frame);
  } else {
    readGenerated(frame);
  }
  return frame;
}

// Frames that may be moved to the heap hold distances in words in place of addresses: all in a
// stack chunk, and more of them on the stack with each release since JDK 21.
Address FrameReader::absolute(Address base, uint64_t value) const {
  constexpr int64_t kMaxDistance = 1 << 18;
  const int64_t distance = signExtend(value, runtime_.wordBytes * 8);
  const bool isDistance =
      !stack_.contains(value) && distance > -kMaxDistance && distance < kMaxDistance;
  return isDistance ? runtime_.slot(base, distance) : value;
}

// vmStructs does not describe an interpreter frame, so each layout that the CPU has had is tried.
// The right one is that in which the frame holds a Method, and that Method's constant pool cache:
// two pointers that agree only if both slots are right.
const InterpreterLayout& FrameReader::layoutAt(Address fp) const {
  if (stack_.contains(fp)) {
    for (const InterpreterLayout& layout : runtime_.layout.interpreters) {
      if (runtime_.method(runtime_.word(fp, layout.method)).cache ==
          runtime_.word(fp, layout.cache))
        return layout;
    }
  }
  throw CorruptData(fp, "there is no interpreter frame where one should be");
}

bool FrameReader::isInterpreterFrame(Address fp) const {
  return Diagnostics().attempt({}, [&] { layoutAt(fp); });
}

void FrameReader::readInterpreted(StackFrame& frame) const {
  FramePosition& position = frame.position;
  if (thread_ == 0) position.fp = absolute(runtime_.slot(position.sp, -2), position.fp);
  const Address fp = position.fp;
  const InterpreterLayout& layout = layoutAt(fp);
  runtime_.context.noteRecognised("the layout of interpreter frames, by their methods");
  const auto pointer = [&](int index) { return absolute(fp, runtime_.word(fp, index)); };
  frame.kind = StackFrame::Kind::interpreted;
  frame.method = &runtime_.method(runtime_.word(fp, layout.method));

  InterpreterState& state = frame.interpreter;
  if (!frame.method->isNative()) {
    const AddressRange code = frame.method->code;
    const Address bytecode = runtime_.word(fp, layout.bytecodePointer);
    // JDK 8 keeps the index in its place during a collection.
    const uint64_t bci = code.contains(bytecode) ? bytecode - code.start : bytecode;
    if (bci >= code.size()) throw CorruptData(fp, "a frame's bytecode is outside its method");
    state.bci = static_cast<unsigned>(bci);
  }
  state.locals = pointer(layout.locals);
  state.monitors = {pointer(layout.monitorTop), runtime_.slot(fp, layout.monitorBottom)};
  if (fp < position.sp || state.monitors.start > state.monitors.end ||
      !stack_.contains(state.monitors.start))
    throw CorruptData(fp, "an interpreter frame's parts are out of order");
  if (layout.nextOperand != 0) {
    state.topOperand = runtime_.slot(pointer(layout.nextOperand), 1);
  } else {
    state.topOperand = runtime_.word(fp, layout.lastSp) != 0 ? pointer(layout.lastSp) : position.sp;
  }
  state.senderSp = pointer(layout.senderSp);
  if (frame.method->isNative()) state.nativeResultSlot = runtime_.slot(fp, layout.nativeResult);
}

void FrameReader::readGenerated(StackFrame& frame) const {
  FramePosition& position = frame.position;
  const auto blob = runtime_.code.blobAt(position.pc);
  if (!blob || !blob->code.contains(position.pc))
    throw CorruptData(position.sp, "return address {:#x} is not in Java code", position.pc);
  frame.blob = *blob;
  if (blob->kind == CodeBlob::Kind::upcallStub) {
    frame.kind = StackFrame::Kind::entry;
    frame.anchor = findUpcallAnchor(frame);
    return;
  }
  if (blob->frameBytes == 0)
    throw CorruptData(position.pc, "the stub '{}' has no frame to step over", blob->name);
  if (!blob->isMethod()) {
    // Its name gives its kind, and the size of its header confirms that.
    const NMethodPointer header(runtime_.context, blob->address());
    if (blob->name.empty() || header._header_size() == header.structureSize())
      throw CorruptData(blob->address(), "some generated code has lost its name");
    return;
  }
  if (runtime_.layout.hasBackChain &&
      position.fp != runtime_.past(position.unextendedSp, blob->frameBytes))
    throw CorruptData(position.sp, "a frame is not of its method's size");

  const CompiledMethod compiled(runtime_.context, *blob);
  frame.method = &runtime_.method(compiled.method());
  if (blob->kind == CodeBlob::Kind::nativeWrapper) {
    frame.kind = StackFrame::Kind::nativeWrapper;
    return;
  }
  frame.kind = StackFrame::Kind::compiled;
  if (const auto slot = compiled.originalPcSlot(position.pc, position.unextendedSp))
    position.pc = runtime_.word(*slot) & runtime_.layout.pcMask;
  if (!blob->code.contains(position.pc))
    throw CorruptData(position.sp, "a deoptimized frame's pc is outside its method");
  frame.guessed = !compiled.describes(position.pc);
}

Address FrameReader::findCallWrapper(const FramePosition& position) const {
  int64_t index = runtime_.layout.callWrapperSlot;
  if (const auto exported = FrameConstants::callWrapperSlot(runtime_.context))
    index = static_cast<int64_t>(*exported);
  if (const auto bytes = FrameConstants::entryLocalsBytes(runtime_.context))
    index = -static_cast<int64_t>(*bytes / runtime_.wordBytes);
  // It is a local of the C++ caller, and starts with its thread.
  const Address wrapper = runtime_.word(position.fp, index);
  if (wrapper <= position.fp || !stack_.contains(wrapper) || runtime_.word(wrapper) != thread_)
    throw CorruptData(position.fp, "a call from C++ has no record of the frames before it");
  return wrapper;
}

// The stub's frame holds an anchor and then the thread. JDK 21 does not export where, so the
// frame is searched for this thread's address, after an anchor that is empty or that points further
// up this stack. A wrong one would fail at the next frame, whose return address must be Java code.
Address FrameReader::findUpcallAnchor(const StackFrame& frame) const {
  constexpr int kMaxUpcallFrameWords = 512;
  const Context& context = runtime_.context;
  const Address sp = frame.position.unextendedSp;
  if (const auto offset = UpcallStubPointer(context, frame.blob.address())._frame_data_offset())
    return runtime_.past(sp, *offset);
  for (int index = 0; index < kMaxUpcallFrameWords; ++index) {
    const JavaFrameAnchorPointer anchor(context, runtime_.slot(sp, index));
    if (runtime_.word(anchor.add(1).address()) != thread_) continue;
    const Address lastSp = anchor._last_Java_sp().value();
    const Address lastPc = anchor._last_Java_pc().value();
    if (lastSp == 0 ? lastPc != 0 : lastSp <= sp || !stack_.contains(lastSp)) continue;
    context.noteRecognised("an upcall's record of the frames before it, in its stub's frame");
    return anchor.address();
  }
  throw CorruptData(sp, "an upcall has no record of the frames before it");
}

std::optional<FramePosition> FrameReader::anchoredAt(Address address) const {
  const JavaFrameAnchorPointer anchor(runtime_.context, address);
  const Address sp = anchor._last_Java_sp().value();
  if (sp == 0) return std::nullopt;
  Address pc = anchor._last_Java_pc().value();
  if (pc == 0) pc = runtime_.word(sp, runtime_.layout.nativeReturnAddressSlot);
  const auto fp = anchor._last_Java_fp();
  return FramePosition{pc, sp, fp ? fp->value() : 0, sp};
}

FramePosition FrameReader::returningTo(Address sp) const {
  return {runtime_.word(sp, runtime_.layout.returnAddressSlot), sp,
          runtime_.word(sp, runtime_.layout.hasBackChain ? 0 : -2), sp};
}

std::optional<FramePosition> FrameReader::callerOf(const StackFrame& frame) const {
  const FramePosition& position = frame.position;
  const bool hasBackChain = runtime_.layout.hasBackChain;
  std::optional<FramePosition> caller;
  if (frame.kind == StackFrame::Kind::entry) {
    caller = anchoredAt(frame.anchor);
  } else if (frame.kind == StackFrame::Kind::interpreted) {
    caller = returningTo(runtime_.slot(position.fp, hasBackChain ? 0 : 2));
    caller->unextendedSp = frame.interpreter.senderSp;
  } else {
    caller = returningTo(
        hasBackChain ? position.fp : runtime_.past(position.unextendedSp, frame.blob.frameBytes));
  }
  if (caller && caller->sp <= position.sp)
    throw CorruptData(position.sp, "a frame's caller is not above it");
  return caller;
}

bool FrameReader::isReturnBarrier(Address pc) const {
  if (runtime_.code.interpreter().contains(pc)) return false;
  const auto blob = runtime_.code.blobAt(pc & runtime_.layout.pcMask);
  return blob && blob->frameBytes == 0 && blob->name.find("ontinuation") != std::string_view::npos;
}

}  // namespace jddr::hotspot::execution
