#include "dump/faults.h"
#include "dump/registers.h"
#include "native/unwinder.h"

namespace jddr {
namespace {

constexpr uint64_t kMaxSearchedStackBytes = 8 << 20;
constexpr size_t kMaxNestedSignals = 64;
constexpr uint32_t kLastSignal = 64;

/// The parts of a kernel's `struct rt_sigframe` (arch/*/kernel/signal*.c).
struct SignalFrame {
  Address info = 0;
  Address registers = 0;
  std::string_view registerNames;  ///< Only x86 orders them otherwise than a core does.
};

/// Tells a signal frame from other stack contents by what the kernel always puts in it.
class SignalFrameMatcher {
 public:
  SignalFrameMatcher(const AddressSpace& memory, Address start) : memory_(memory), start_(start) {}

  std::optional<SignalFrame> match() const {
    switch (memory_.target().architecture) {
      case Architecture::x86_64: return matchX86_64();
      case Architecture::x86: return matchX86();
      case Architecture::aarch64: return matchAarch64();
      case Architecture::ppc64: return matchPpc64();
      case Architecture::s390x: return matchS390x();
      default: return std::nullopt;
    }
  }

 private:
  uint64_t word(uint64_t offset) const { return memory_.tryReadWord(start_ + offset).value_or(0); }

  // From the ucontext. Its pointer to the floating-point state leads just past the siginfo.
  std::optional<SignalFrame> matchX86_64() const {
    constexpr uint64_t kUserCodeSegment = 0x33;
    if (lowBits(word(184), 16) != kUserCodeSegment || word(8) != 0 ||
        word(224) - (start_ + 432) > 128)
      return std::nullopt;
    return SignalFrame{start_ + 304, start_ + 40,
                       "r8 r9 r10 r11 r12 r13 r14 r15 rdi rsi rbp rbx rdx rax rcx rsp rip eflags"};
  }

  // From the handler's arguments, which point to the siginfo and the ucontext after them.
  std::optional<SignalFrame> matchX86() const {
    if (word(0) != start_ + 8 || word(4) != start_ + 136) return std::nullopt;
    return SignalFrame{start_ + 8, start_ + 172,
                       "edi esi ebp esp ebx edx ecx eax - - eip - eflags"};
  }

  // From the siginfo. The record of the floating-point state follows the registers.
  std::optional<SignalFrame> matchAarch64() const {
    constexpr uint64_t kFpsimdMagicAndSize = 0x0000'0210'4650'8001;
    if (word(592) != kFpsimdMagicAndSize || word(136) != 0) return std::nullopt;
    return SignalFrame{start_, start_ + 312};
  }

  // From the pointers to the siginfo and the ucontext, whose `regs` points to its own registers.
  std::optional<SignalFrame> matchPpc64() const {
    if (word(0) != start_ + 16) return std::nullopt;
    const Address context = word(8);
    if (memory_.tryReadWord(context + 224) != context + 232) return std::nullopt;
    return SignalFrame{start_ + 16, context + 232};
  }

  // From the back chain, which repeats the interrupted stack pointer, just past the frame.
  std::optional<SignalFrame> matchS390x() const {
    if (word(0) == 0 || word(0) != word(472) || word(304) != 0) return std::nullopt;
    const bool onAlternateStack = start_ - word(312) < word(328) && word(320) <= 1;
    if (word(0) - start_ > 8192 && !onAlternateStack) return std::nullopt;
    return SignalFrame{start_ + 168, start_ + 336};
  }

  const AddressSpace& memory_;
  Address start_;
};

std::optional<Fault> readSignalFrame(const AddressSpace& memory, const SignalFrame& frame) {
  const Target& target = memory.target();
  const Address addressField = frame.info + alignUp(12, target.pointerSize);
  if (!memory.has(frame.info, addressField + target.pointerSize - frame.info)) return std::nullopt;
  const auto signal = memory.read<uint32_t>(frame.info);
  if (signal == 0 || signal > kLastSignal) return std::nullopt;
  Fault fault = linuxFault(static_cast<int>(signal), memory.read<int32_t>(frame.info + 8),
                           memory.readWord(addressField));
  const Bytes saved = memory.bytesFrom(frame.registers);
  fault.registers = frame.registerNames.empty() ? readElfRegisters(target, saved)
                                                : readRegisters(target, saved, frame.registerNames);
  if (!fault.registers) return std::nullopt;
  return fault;
}

// A JVM takes signals all the time, and a later function's unused buffer may keep such a frame.
// Then the unwind tables lead past it without coming to the interrupted code.
bool isStale(const std::vector<NativeFrame>& stack, Address frame, const Registers& interrupted) {
  for (const NativeFrame& each : stack) {
    if (each.guessed || (each.pc == interrupted.pc && each.sp == interrupted.sp)) return false;
    if (each.sp > frame) return true;
  }
  return false;
}

/// `unwinder` is made when it is first needed.
std::optional<Fault> firstSignalAbove(const AddressSpace& memory, const Registers& registers,
                                      std::optional<Unwinder>& unwinder) {
  const Segment* stack = findByAddress(memory.dump().segments, registers.sp);
  if (stack == nullptr) return std::nullopt;
  const unsigned step = memory.target().pointerSize;
  const uint64_t bytes = std::min(stack->range.end - registers.sp, kMaxSearchedStackBytes);
  for (uint64_t offset = 0; offset < bytes; offset += step) {
    const auto frame = SignalFrameMatcher(memory, alignDown(registers.sp + offset, step)).match();
    auto fault = frame ? readSignalFrame(memory, *frame) : std::nullopt;
    if (!fault) continue;
    if (!unwinder) unwinder.emplace(memory);
    if (!isStale(unwinder->unwind(registers), frame->info, *fault->registers)) return fault;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Fault> findSignalFrames(const AddressSpace& memory, const NativeThread& thread) {
  std::vector<Fault> faults;
  std::optional<Unwinder> unwinder;
  // A handler may run on a stack of its own, so each search starts from the interrupted registers.
  for (auto registers = thread.registers; registers && faults.size() < kMaxNestedSignals;) {
    auto fault = firstSignalAbove(memory, *registers, unwinder);
    if (!fault || fault->registers->sp == registers->sp) break;
    fault->threadId = thread.id;
    registers = fault->registers;
    faults.push_back(std::move(*fault));
  }
  return faults;
}

}  // namespace jddr
