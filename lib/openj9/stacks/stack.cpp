#include "openj9/stacks/stack.h"

#include <array>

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
  // It is on the C stack, which may be lost. Only compiled frames need it, and they will say so.
  if (!storage.memory().has(storage.address())) return {.i2jState = storage.i2jState().address()};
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
  constexpr std::array kNames = {"Bytecode",           "J2I",
                                 "Generic special",    "Generic method",
                                 "INL native method",  "JNI native method",
                                 "JSR 292 MethodType", "JNI call-in",
                                 "JIT resolve",        "JIT JNI call-out",
                                 "JIT inline",         "JIT",
                                 "JIT (hidden)"};
  return kNames.at(static_cast<size_t>(kind));
}

}  // namespace jddr::openj9::stacks
