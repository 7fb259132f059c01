#include "openj9/stacks/frame_slots.h"

namespace jddr::openj9::stacks {
namespace {

/// Once a stack has grown, a JNI reference in the new one points to its place in the old one.
constexpr uint64_t kRedirectedReference = 1;

/// Reads the slots of one frame that the interpreter built.
class InterpreterSlots {
 public:
  InterpreterSlots(const StackFrame& frame, const StackFrame* callee, SlotList& slots)
      : context_(slots.jvm().context()), frame_(frame), callee_(callee), slots_(slots) {}

  void read() {
    switch (frame_.kind) {
      case FrameKind::bytecode:
      case FrameKind::j2i: return readBytecodeFrame();
      case FrameKind::methodType: return readMethodTypeFrame();
      case FrameKind::callIn: return readCallInFrame();
      case FrameKind::resolve: return readResolveFrame();
      case FrameKind::special: return readPushes(0);
      default: return readMethodFrame();
    }
  }

 private:
  void readBytecodeFrame() {
    if (frame_.method == nullptr) return;
    if (frame_.method->rom().hasHiddenLocal()) slots_.add("monitor", frame_.base + word(), true);
    if (frame_.guessed || !frame_.bci) return readGuessedFrame();
    const auto bci = static_cast<uint32_t>(*frame_.bci);
    slots_.addDescending("local", frame_.arg0, localsAt(bci), frame_.method->localNamesAt(bci));
    // A callee's arguments have become its locals.
    if (const size_t height = (frame_.header - frame_.sp) / word(); height != 0) {
      code::SlotMap operands = frame_.method->operandsAt(bci);
      operands.resize(height);
      slots_.addDescending("stack", frame_.header - word(), operands);
    }
  }

  code::SlotMap localsAt(uint32_t bci) const {
    const uint64_t entering = FrameFlags::J9_STACK_FLAGS_METHOD_ENTRY(context_);
    const bool hasBegun = !frame_.invisible && (callee_ == nullptr || !(callee_->flags & entering));
    if (hasBegun) return frame_.method->localsAt(bci);
    code::SlotMap locals = arguments();
    locals.resize(frame_.method->rom().localSlots());
    return locals;
  }

  void readGuessedFrame() {
    const auto& names = frame_.method->localNamesAt(static_cast<uint32_t>(frame_.bci.value_or(0)));
    const auto add = [&](std::string role, Address address) -> FrameSlot& {
      return slots_.addUnmapped(std::move(role), address, context_.memory().readWord(address));
    };
    for (size_t index = 0; index < names.size(); ++index)
      add(numberedRole("local", index), frame_.arg0 - index * word()).name = names[index];
    for (size_t index = 0; index < (frame_.header - frame_.sp) / word(); ++index)
      add(numberedRole("stack", index), frame_.header - (index + 1) * word());
  }

  void readMethodFrame() {
    const bool isRedirected = hasFlag(FrameFlags::J9_STACK_FLAGS_JNI_REFS_REDIRECTED(context_));
    const bool isJni =
        isRedirected || frame_.kind == FrameKind::jniNative || frame_.kind == FrameKind::jniCallOut;
    readPushes(isJni ? frame_.flags & FrameFlags::J9_SSF_JNI_PUSHED_REF_COUNT_MASK(context_) : 0);
    if (frame_.kind == FrameKind::jniCallOut) return;  // Its compiled caller has the arguments.
    if (frame_.method == nullptr) {
      const size_t count = slots_.checkedCount((frame_.arg0 - frame_.base) / word());
      for (size_t index = 1; index <= count; ++index) addJniReference(frame_.base + index * word());
      return;
    }
    const code::SlotMap map = arguments();
    for (size_t index = 0; index < map.size(); ++index) {
      const Address address = frame_.arg0 - index * word();
      slots_.add(numberedRole("local", index),
                 map[index] && isRedirected ? homeOf(address) : address, map[index]);
    }
  }

  void readMethodTypeFrame() {
    readPushes(0);
    const J9SFMethodTypeFramePointer header(context_, frame_.header);
    slots_.add("method type", header.methodTypeEA().address(), true);
    const U32Pointer description = U32Pointer::cast(header.add(1));
    code::SlotMap map(slots_.checkedCount(header.argStackSlots() + 1));
    for (size_t index = 0; index < map.size(); ++index)
      map[index] = description.at(index / 32).anyBitsIn(1U << index % 32);
    slots_.addDescending("argument", frame_.arg0, map);
  }

  void readCallInFrame() {
    const bool hasResult = frame_.sp != frame_.header - frame_.pushedBytes;
    if (hasResult && hasFlag(FrameFlags::J9_STACK_FLAGS_RETURNS_OBJECT(context_)))
      slots_.add("result", frame_.sp, true);
    readPushes(0);
  }

  void readResolveFrame() {
    const J9SFJITResolveFramePointer header(context_, frame_.header);
    slots_.add("exception", header.savedJITExceptionEA().address(), true);
    readPushes(0);
    for (const Address argument : frame_.pendingReferences)
      slots_.add("outgoing argument", argument, true);
  }

  /// The first `jniReferences` that were pushed are a JNI function's; the VM pushed the rest.
  void readPushes(uint64_t jniReferences) {
    for (uint64_t count = 1; count <= frame_.pushedBytes / word(); ++count) {
      const Address address = frame_.header - count * word();
      if (count <= jniReferences) {
        addJniReference(address);
      } else {
        slots_.add("pushed", address, true);
      }
    }
  }

  void addJniReference(Address slot) { slots_.add(std::string(kJniLocalRole), homeOf(slot), true); }

  Address homeOf(Address slot) const {
    const VoidPointer content = PointerPointer(context_, slot).at(0);
    return content.anyBitsIn(kRedirectedReference) ? content.untag().address() : slot;
  }

  code::SlotMap arguments() const {
    const code::RomMethod& rom = frame_.method->rom();
    return code::mapArguments(rom.descriptor(), !rom.isStatic());
  }

  bool hasFlag(uint64_t flag) const { return (frame_.flags & flag) != 0; }
  uint64_t word() const { return context_.wordSize(); }

  const Context& context_;
  const StackFrame& frame_;
  const StackFrame* callee_;
  SlotList& slots_;
};

}  // namespace

std::vector<std::vector<FrameSlot>> readSlots(const Jvm& jvm, const code::CodeIndex& code,
                                              const Stack& stack, Diagnostics& diagnostics) {
  std::vector<std::vector<FrameSlot>> lists;
  lists.reserve(stack.frames.size());
  CompiledSlots compiled(jvm, code, stack);
  const StackFrame* callee = nullptr;
  for (const StackFrame& frame : stack.frames) {
    SlotList slots(jvm, stack.top.range, lists.emplace_back());
    diagnostics.attempt("some slots of a frame are missing", [&] {
      if (frame.body == nullptr) {
        InterpreterSlots(frame, callee, slots).read();
      } else {
        compiled.read(frame, slots);
      }
    });
    diagnostics.attempt("some saved registers are missing", [&] { compiled.follow(frame); });
    callee = &frame;
  }
  return lists;
}

}  // namespace jddr::openj9::stacks
