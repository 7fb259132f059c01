#include "openj9/stacks/stack.h"

namespace jddr::openj9::stacks {
namespace {

/// A thread and a continuation have these fields under the same names.
template <class Owner>
StackTop commonTopOf(const Owner& owner) {
  StackTop top;
  const auto end = owner.stackObject().end();
  top.range = {end.subOffset(owner.stackObject().size()).address(), end.address()};
  top.interpreter = {owner.pc().address(), owner.sp().address(), owner.literals().address(),
                     owner.arg0EA().address()};
  top.j2iFrame = owner.j2iFrame().address();
  top.decompilations = owner.decompilationStack().address();
  return top;
}

}  // namespace

StackTop topOf(const J9VMThreadPointer& thread) {
  StackTop top = commonTopOf(thread);
  top.entry = entryStateOf(thread.entryLocalStorage());
  top.monitorRecords = thread.monitorEnterRecords().address();
  top.jniMonitorRecords = thread.jniMonitorEnterRecords().address();
  return top;
}

StackTop topOf(const J9VMContinuationPointer& continuation) {
  StackTop top = commonTopOf(continuation);
  top.entry = {continuation.jitGPRs().address(), continuation.i2jState().address(),
               continuation.oldEntryLocalStorage().address()};
  if (const auto records = continuation.monitorEnterRecords())
    top.monitorRecords = records->address();
  if (const auto records = continuation.jniMonitorEnterRecords())
    top.jniMonitorRecords = records->address();
  return top;
}

EntryState entryStateOf(const J9VMEntryLocalStoragePointer& storage) {
  if (storage.isNull()) return {};
  return {storage.jitGlobalStorageBase().address(), storage.i2jState().address(),
          storage.oldEntryLocalStorage().address()};
}

InterpreterState resumedState(const J9I2JStatePointer& saved) {
  return {saved.pc().address(), saved.returnSP().untag().address(), saved.literals().address(),
          saved.a0().address()};
}

const StackFrame* runningFrameOf(const Stack& stack) {
  if (!stack.top.compiled) return nullptr;
  const auto frame = std::ranges::find(stack.frames, FrameKind::compiled, &StackFrame::kind);
  return frame == stack.frames.end() ? nullptr : &*frame;
}

std::string_view nameOf(FrameKind kind) {
  switch (kind) {
    case FrameKind::bytecode: return "Bytecode";
    case FrameKind::j2i: return "J2I";
    case FrameKind::special: return "Generic special";
    case FrameKind::method: return "Generic method";
    case FrameKind::internalNative: return "INL native method";
    case FrameKind::jniNative: return "JNI native method";
    case FrameKind::methodType: return "JSR 292 MethodType";
    case FrameKind::callIn: return "JNI call-in";
    case FrameKind::resolve: return "JIT resolve";
    case FrameKind::jniCallOut: return "JIT JNI call-out";
    case FrameKind::inlined: return "JIT inline";
    case FrameKind::compiled: return "JIT";
    case FrameKind::prologue: return "JIT (hidden)";
  }
  return {};
}

}  // namespace jddr::openj9::stacks
