#include "dump/faults.h"
#include "dump/registers.h"
#include "memory/probing.h"
#include "native/unwinder.h"

namespace jddr {
namespace {

constexpr uint64_t kMaxSearchedStackBytes = 8 << 20;
constexpr size_t kMaxNestedSignals = 64;
constexpr uint64_t kSavedMaskIndex = 21;  ///< Among the saved registers of x86-64.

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

constexpr uint64_t signalBit(int signal) { return uint64_t{1} << (signal - 1); }

// For a handler without SA_SIGINFO the kernel leaves the siginfo as the stack had it. x86-64 still
// saves the thread's last trap, which may be an old one. It counts only if its signal was blocked
// on entering the handler, with none but other faults, and the siginfo does not describe that trap.
std::optional<Fault> faultByTrap(const AddressSpace& memory, const SignalFrame& frame,
                                 const std::optional<Fault>& described, uint64_t blocked) {
  constexpr int kIll = 4, kTrap = 5, kAbrt = 6, kBus = 7, kFpe = 8, kSegv = 11;
  constexpr uint64_t kDivideError = 0, kInvalidOpcode = 6, kProtection = 13, kPageFault = 14;
  constexpr uint64_t kFaults = signalBit(kIll) | signalBit(kTrap) | signalBit(kAbrt) |
                               signalBit(kBus) | signalBit(kFpe) | signalBit(kSegv);
  if (memory.target().architecture != Architecture::x86_64) return std::nullopt;
  const auto saved = [&](uint64_t index) { return probeWord(memory, frame.registers + 8 * index); };
  const uint64_t pc = saved(16), trap = saved(20), added = blocked & ~saved(kSavedMaskIndex),
                 address = saved(22);
  const auto isBlocked = [&](int signal) { return (added & signalBit(signal)) != 0; };
  if ((added & ~kFaults) != 0) return std::nullopt;

  std::optional<Fault> fault;
  if (trap == kPageFault && isBlocked(kBus)) fault = linuxFault(kBus, {}, address);
  if (trap == kPageFault && isBlocked(kSegv)) fault = linuxFault(kSegv, {}, address);
  if (trap == kProtection && isBlocked(kSegv)) fault = linuxFault(kSegv, {}, {});
  if (trap == kInvalidOpcode && isBlocked(kIll)) fault = linuxFault(kIll, {}, pc);
  if (trap == kDivideError && isBlocked(kFpe)) fault = linuxFault(kFpe, {}, pc);
  const bool isDescribed =
      fault && described && !described->code.empty() &&
      (described->wasSent() ? isFaultSignal(described->signal) || described->signal == "SIGABRT"
                            : described->address == fault->address);
  return isDescribed ? std::nullopt : fault;
}

// An abort is no trap. With no siginfo, as older OpenJ9 handles it, it shows in the registers: the
// thread was interrupted on its way back from tgkill(process, thread, SIGABRT).
std::optional<Fault> abortByRegisters(const AddressSpace& memory, const SignalFrame& frame) {
  constexpr uint64_t kRdi = 8, kRsi = 9, kRdx = 12, kRax = 13, kRcx = 14, kRip = 16;
  constexpr uint64_t kAbrt = 6, kMaxId = 1 << 22;
  if (memory.target().architecture != Architecture::x86_64) return std::nullopt;
  const auto saved = [&](uint64_t index) { return probeWord(memory, frame.registers + 8 * index); };
  if (saved(kRcx) != saved(kRip) || saved(kRax) != 0 || saved(kRdx) != kAbrt ||
      saved(kRdi) - 1 >= kMaxId || saved(kRsi) - 1 >= kMaxId)
    return std::nullopt;
  return linuxFault(kAbrt, {}, {});
}

std::optional<Fault> readSignalFrame(const AddressSpace& memory, const SignalFrame& frame,
                                     uint64_t blocked) {
  const Target& target = memory.target();
  std::optional<Fault> fault = readSignalInfo(target, memory.bytesFrom(frame.info));
  if (auto trapped = faultByTrap(memory, frame, fault, blocked)) fault = std::move(trapped);
  // What looks like another signal's siginfo is then only what the stack held before.
  if (auto abort = abortByRegisters(memory, frame); abort && (!fault || fault->signal != "SIGABRT"))
    fault = std::move(abort);
  if (!fault) return std::nullopt;
  const Bytes saved = memory.bytesFrom(frame.registers);
  fault->registers = frame.registerNames.empty()
                         ? readElfRegisters(target, saved)
                         : readRegisters(target, saved, frame.registerNames);
  return fault->registers ? fault : std::nullopt;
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

/// `unwinder` is made when it is first needed. `blocked` becomes the interrupted code's mask.
std::optional<Fault> firstSignalAbove(const AddressSpace& memory, const Registers& registers,
                                      uint64_t& blocked, std::optional<Unwinder>& unwinder) {
  const Segment* stack = findByAddress(memory.dump().segments, registers.sp);
  if (stack == nullptr) return std::nullopt;
  const unsigned step = memory.target().pointerSize;
  const uint64_t bytes = std::min(stack->range.end - registers.sp, kMaxSearchedStackBytes);
  for (uint64_t offset = 0; offset < bytes; offset += step) {
    const auto frame = SignalFrameMatcher(memory, alignDown(registers.sp + offset, step)).match();
    auto fault = frame ? readSignalFrame(memory, *frame, blocked) : std::nullopt;
    if (!fault) continue;
    if (!unwinder) unwinder.emplace(memory);
    if (isStale(unwinder->unwindUnnamed(registers), frame->info, *fault->registers)) continue;
    blocked = probeWord(memory, frame->registers + 8 * kSavedMaskIndex);
    return fault;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Fault> findSignalFrames(const AddressSpace& memory, const NativeThread& thread) {
  std::vector<Fault> faults;
  std::optional<Unwinder> unwinder;
  uint64_t blocked = thread.blockedSignals;
  // A handler may run on a stack of its own, so each search starts from the interrupted registers.
  for (auto registers = thread.registers; registers && faults.size() < kMaxNestedSignals;) {
    auto fault = firstSignalAbove(memory, *registers, blocked, unwinder);
    if (!fault || fault->registers->sp == registers->sp) break;
    fault->threadId = thread.id;
    registers = fault->registers;
    faults.push_back(std::move(*fault));
  }
  return faults;
}

std::vector<Fault> findFaultsOn(const AddressSpace& memory, const NativeThread& thread) {
  const Dump& dump = memory.dump();
  std::vector<Fault> faults;
  if (dump.format == DumpFormat::elf) faults = findSignalFrames(memory, thread);
  std::erase_if(faults, [](const Fault& each) { return !isFaultSignal(each.signal); });
  std::ranges::reverse(faults);
  if (dump.fault && dump.fault->threadId == thread.id) faults.push_back(*dump.fault);
  return faults;
}

}  // namespace jddr
