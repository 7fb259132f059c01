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

}  // namespace

Fault linuxFault(int signal, int code, Address address) {
  constexpr int kSentByKernel = 0x80;
  Fault fault{.signal = linuxSignalName(signal)};
  const std::string_view codes = linuxFaultCodes(fault.signal);
  if (code == kSentByKernel) {
    fault.code = "SI_KERNEL";
  } else if (code <= 0) {
    fault.code = numberedWord("SI_USER SI_QUEUE SI_TIMER SI_MESGQ SI_ASYNCIO SI_SIGIO SI_TKILL",
                              1 - int64_t{code});
  } else if (!codes.empty()) {
    fault.code = numberedWord(codes, code);
    fault.address = address;
  }
  return fault;
}

}  // namespace jddr
