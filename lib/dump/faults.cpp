#include "dump/faults.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace jddr {
namespace {

/// The word of `words` at `number`, counting from 1; empty if there is none.
std::string numberedWord(llvm::StringRef words, int64_t number) {
  for (const llvm::StringRef word : llvm::split(words, ' '))
    if (--number == 0) return word.str();
  return {};
}

std::string linuxSignalName(int signal) {
  const std::string name = numberedWord(
      "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP "
      "TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS",
      signal);
  return name.empty() ? fmt::format("signal {}", signal) : "SIG" + name;
}

/// The codes from 1 of a signal that the CPU raises; empty for any other.
std::string_view linuxFaultCodes(std::string_view signal) {
  if (signal == "SIGSEGV") return "SEGV_MAPERR SEGV_ACCERR SEGV_BNDERR SEGV_PKUERR";
  if (signal == "SIGBUS") return "BUS_ADRALN BUS_ADRERR BUS_OBJERR BUS_MCEERR_AR BUS_MCEERR_AO";
  if (signal == "SIGILL")
    return "ILL_ILLOPC ILL_ILLOPN ILL_ILLADR ILL_ILLTRP ILL_PRVOPC ILL_PRVREG ILL_COPROC "
           "ILL_BADSTK";
  if (signal == "SIGFPE")
    return "FPE_INTDIV FPE_INTOVF FPE_FLTDIV FPE_FLTOVF FPE_FLTUND FPE_FLTRES FPE_FLTINV "
           "FPE_FLTSUB";
  if (signal == "SIGTRAP") return "TRAP_BRKPT TRAP_TRACE";
  return {};
}

std::string windowsExceptionName(uint32_t code) {
  switch (code) {
    case 0x40000015: return "STATUS_FATAL_APP_EXIT";
    case 0x80000002: return "EXCEPTION_DATATYPE_MISALIGNMENT";
    case 0x80000003: return "EXCEPTION_BREAKPOINT";
    case 0xC0000005: return "EXCEPTION_ACCESS_VIOLATION";
    case 0xC0000006: return "EXCEPTION_IN_PAGE_ERROR";
    case 0xC0000008: return "EXCEPTION_INVALID_HANDLE";
    case 0xC000000D: return "STATUS_INVALID_PARAMETER";
    case 0xC0000017: return "STATUS_NO_MEMORY";
    case 0xC000001D: return "EXCEPTION_ILLEGAL_INSTRUCTION";
    case 0xC000008E: return "EXCEPTION_FLT_DIVIDE_BY_ZERO";
    case 0xC0000094: return "EXCEPTION_INT_DIVIDE_BY_ZERO";
    case 0xC0000095: return "EXCEPTION_INT_OVERFLOW";
    case 0xC0000096: return "EXCEPTION_PRIV_INSTRUCTION";
    case 0xC00000FD: return "EXCEPTION_STACK_OVERFLOW";
    case 0xC0000374: return "STATUS_HEAP_CORRUPTION";
    case 0xC0000409: return "STATUS_STACK_BUFFER_OVERRUN";
    case 0xE06D7363: return "EXCEPTION_UNCAUGHT_CXX_EXCEPTION";
    default: return fmt::format("exception {:#x}", code);
  }
}

}  // namespace

bool isLinuxFault(int signal) { return signal > 0 && linuxSignalName(signal) != "SIGSTOP"; }

Fault linuxFault(int signal, std::optional<int> code, std::optional<Address> address) {
  constexpr int kSentByKernel = 0x80;
  Fault fault{.signal = linuxSignalName(signal)};
  const std::string_view codes = linuxFaultCodes(fault.signal);
  if (code == kSentByKernel) {
    fault.code = "SI_KERNEL";
  } else if (code && *code <= 0) {
    fault.code = numberedWord("SI_USER SI_QUEUE SI_TIMER SI_MESGQ SI_ASYNCIO SI_SIGIO SI_TKILL",
                              1 - int64_t{*code});
  } else if (!codes.empty()) {
    fault.code = numberedWord(codes, code.value_or(0));
    fault.address = address;
  }
  return fault;
}

std::optional<Fault> readSignalInfo(const Target& target, Bytes info) {
  constexpr int kLastSignal = 64;
  const size_t details = alignUp(12, target.pointerSize);
  if (info.size() < details + 8) return std::nullopt;
  const auto number = [&](size_t offset) { return load<int32_t>(&info[offset], target.byteOrder); };
  if (!isLinuxFault(number(0)) || number(0) > kLastSignal) return std::nullopt;
  Fault fault = linuxFault(number(0), number(8),
                           loadUnsigned(&info[details], target.pointerSize, target.byteOrder));
  if (fault.wasSent())
    fault.sender = {static_cast<uint32_t>(number(details)),
                    static_cast<uint32_t>(number(details + 4))};
  return fault;
}

bool isFaultSignal(std::string_view signal) {
  return !linuxFaultCodes(signal).empty() || signal == "SIGSYS" || signal.starts_with("EXC");
}

std::optional<Fault> windowsFault(uint32_t code, std::span<const uint64_t> parameters) {
  constexpr uint32_t kSimulatedByCrashpad = 0x0517A7ED;
  if (code == 0 || code == kSimulatedByCrashpad) return std::nullopt;
  Fault fault{.signal = windowsExceptionName(code)};
  if ((code == 0xC0000005 || code == 0xC0000006) && parameters.size() >= 2) {
    fault.code = parameters[0] == 0 ? "read" : parameters[0] == 1 ? "write" : "execute";
    fault.address = parameters[1];
  }
  return fault;
}

std::optional<Fault> macFault(uint32_t exception, uint32_t code, Address address) {
  constexpr uint32_t kSimulatedByCrashpad = 0x43507378;
  if (exception == 0 || exception == kSimulatedByCrashpad) return std::nullopt;
  const std::string name = numberedWord(
      "BAD_ACCESS BAD_INSTRUCTION ARITHMETIC EMULATION SOFTWARE BREAKPOINT SYSCALL MACH_SYSCALL "
      "RPC_ALERT CRASH RESOURCE GUARD",
      exception);
  Fault fault{.signal = name.empty() ? fmt::format("exception {:#x}", exception) : "EXC_" + name};
  if (name == "BAD_ACCESS") {
    fault.code = numberedWord("KERN_INVALID_ADDRESS KERN_PROTECTION_FAILURE", code);
    fault.address = address;
  }
  return fault;
}

}  // namespace jddr
