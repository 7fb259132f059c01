#include <algorithm>

#include "hotspot/stacks/frame_reader.h"
#include "native/unwinder.h"

namespace jddr::hotspot::execution {
namespace {

constexpr int kCallersToCheck = 8;
constexpr int kWordsToScan = 8192;

/// A running thread has recorded no frame. Its registers are tried, and then each word up its stack
/// as a return address. One counts only if it leads through several well-formed callers, each at a
/// call that its method describes, and a frame that was searched for is marked as guessed.
class RunningFrameSearch {
 public:
  RunningFrameSearch(const FrameReader& reader, const Registers& registers)
      : reader_(reader), runtime_(reader.runtime()), registers_(registers) {}

  std::optional<StackFrame> run() {
    const FramePosition here{registers_.pc, registers_.sp, registers_.fp, registers_.sp};
    const auto blob = runtime_.code.blobAt(here.pc);
    const bool inPrologue = blob && blob->isMethod() && here.pc < blob->frameComplete;
    if (!inPrologue && accept(here)) {
      if (found_->kind == StackFrame::Kind::interpreted) refineInterpreted();
      return found_;
    }
    // The code has built no frame, or has left it already, or is a leaf routine.
    const bool found = runtime_.layout.hasBackChain ? followBackChain() : scanForReturnAddress();
    if (!found) return std::nullopt;
    runtime_.context.noteRecognised("a running thread's top frame, by a return address");
    found_->guessed = true;
    return found_;
  }

 private:
  bool accept(const FramePosition& position) {
    if (!runtime_.code.contains(position.pc & runtime_.layout.pcMask)) return false;
    try {
      const StackFrame first = reader_.frameAt(position);
      auto caller = reader_.callerOf(first);
      for (int i = 0; caller && i < kCallersToCheck && !reader_.isReturnBarrier(caller->pc); ++i) {
        const StackFrame frame = reader_.frameAt(*caller);
        if (frame.guessed) return false;
        caller = reader_.callerOf(frame);
      }
      found_ = first;
      found_->running = true;
      return true;
    } catch (const CorruptData&) {
      return false;
    }
  }

  // The interpreter saves its bytecode pointer only when it calls something.
  void refineInterpreted() {
    if (found_->method->isNative()) return;
    const Address pointer = registers_.named(runtime_.layout.bytecodePointerRegister).value_or(0);
    const AddressRange code = found_->method->code;
    if (code.contains(pointer)) {
      found_->interpreter.bci = static_cast<unsigned>(pointer - code.start);
      return;
    }
    if (!runtime_.layout.hasBackChain) preferCompiledCallee();
    found_->guessed = true;
  }

  // Compiled code leaves the frame pointer alone. So while the interpreter enters or leaves a
  // method that such code called, the frame pointer skips every compiled frame in between.
  void preferCompiledCallee() {
    const StackFrame outer = *found_;
    for (int index = 1; index <= kWordsToScan; ++index) {
      const Address sp = runtime_.slot(registers_.sp, index);
      if (sp >= outer.interpreter.monitors.start) break;
      if (tryReturnTo(sp) && found_->kind == StackFrame::Kind::compiled) return;
    }
    found_ = outer;
  }

  bool scanForReturnAddress() {
    if (accept({registers_.link, registers_.sp, registers_.fp, registers_.sp})) return true;
    if (registers_.link == 0 && tryReturnTo(runtime_.slot(registers_.sp, 1))) return true;
    // Stubs and libjvm keep a frame pointer, which skips the stale addresses in their frames.
    if (framePointerIsNative() && tryReturnTo(runtime_.slot(registers_.fp, 2))) return true;
    for (int index = 1; index <= kWordsToScan; ++index)
      if (tryReturnTo(runtime_.slot(registers_.sp, index))) return true;
    return false;
  }

  /// It is still a Java frame's if it was only just saved, or if the routine keeps none.
  bool framePointerIsNative() const {
    const auto blob = runtime_.code.blobAt(registers_.pc);
    return !(blob && blob->isMethod()) && !reader_.isInterpreterFrame(registers_.fp) &&
           runtime_.memory.tryReadWord(registers_.sp) != registers_.fp;
  }

  bool tryReturnTo(Address sp) {
    if (sp <= registers_.sp || !reader_.stack().contains(sp)) return false;
    const auto pc = runtime_.memory.tryReadWord(runtime_.slot(sp, -1));
    const auto savedFp = runtime_.memory.tryReadWord(runtime_.slot(sp, -2));
    return pc && savedFp &&
           (accept({*pc, sp, *savedFp, sp}) || accept({*pc, sp, registers_.fp, sp}));
  }

  bool followBackChain() {
    if (accept({registers_.link, registers_.sp, 0, registers_.sp})) return true;
    const FrameLayout& layout = runtime_.layout;
    for (int index = 0; index <= kWordsToScan; ++index) {
      // C code need not keep the chain, so any word may start a Java frame.
      const Address sp = runtime_.slot(registers_.sp, index);
      for (const int slot : {layout.returnAddressSlot, layout.nativeReturnAddressSlot}) {
        const auto pc = runtime_.memory.tryReadWord(runtime_.slot(sp, slot));
        if (pc && accept({*pc, sp, 0, sp})) return true;
      }
    }
    return false;
  }

  const FrameReader& reader_;
  const Runtime& runtime_;
  const Registers& registers_;
  std::optional<StackFrame> found_;
};

}  // namespace

std::optional<Registers> interruptedRegisters(const Runtime& runtime, const Thread& javaThread) {
  const Dump& dump = runtime.memory.dump();
  const NativeThread* thread = findNativeThread(dump, javaThread.nativeId);
  if (thread == nullptr || !thread->registers) return std::nullopt;
  if (runtime.code.contains(thread->registers->pc)) return thread->registers;
  std::optional<Registers> outermost;
  for (const Fault& signal : findSignalFrames(runtime.memory, *thread)) {
    if (signal.registers && javaThread.javaStack.contains(signal.registers->sp))
      outermost = signal.registers;
  }
  if (outermost) {
    runtime.context.noteRecognised(kSignalFrameRecognised);
    return outermost;
  }
  if (dump.fault && dump.fault->threadId == thread->id && dump.fault->registers)
    return dump.fault->registers;
  return thread->registers;
}

std::optional<StackFrame> findRunningFrame(const FrameReader& reader, const Registers& registers) {
  return RunningFrameSearch(reader, registers).run();
}

}  // namespace jddr::hotspot::execution
