#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <map>

#include "analysis/threads/incident.h"
#include "base/text.h"
#include "native/names.h"

namespace jddr {
namespace {

bool startsWithAny(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
}

std::string functionOf(const NativeFrame& frame) {
  return frame.function.empty() ? functionNameOf(frame.symbol) : frame.function;
}

bool isInVm(const NativeFrame& frame) {
  return startsWithAny(frame.module, {"libjvm.", "jvm.dll", "libj9", "libomr"});
}

/// The VMs' own ways to give up.
bool reportsError(const NativeFrame& frame) {
  if (startsWithAny(frame.module, {"libj9trc", "libj9dmp", "libj9prt"})) return true;
  if (startsWithAny(frame.function, {"TR::trap", "TR::va_fatal_assertion", "TR::fatal_assertion"}))
    return true;
  return startsWithAny(frame.module, {"libjvm.", "jvm.dll"}) &&
         startsWithAny(functionOf(frame),
                       {"os::abort", "os::die", "VMError::", "report_", "vm_exit_out_of_memory",
                        "jni_FatalError", "ReportJNIFatalError", "NativeReportJNIFatalError",
                        "jniCheck::", "checked_jni_"});
}

// These are on top of many unrelated crashes, and the C library picks its routines by CPU.
bool isBystander(const NativeFrame& frame) {
  return isInSystemLibrary(frame) || reportsError(frame) || frame.inlined ||
         frame.function.starts_with("JNIEnv_::") || frame.function.starts_with("__stack_chk_fail");
}

std::string withoutNumbers(std::string_view message) {
  std::string text;
  for (const char each : message) {
    if (!llvm::isDigit(each)) {
      text += each;
    } else if (!text.ends_with('#')) {
      text += '#';
    }
  }
  return text;
}

DumpText withoutNumbers(const DumpText& message) {
  return {withoutNumbers(std::string_view(message.unredacted())),
          withoutNumbers(std::string_view(message.redacted()))};
}

/// Any of a recursion's functions may be on top, so it goes by the first in the alphabet.
std::string nameOfRecursion(const std::vector<NativeFrame>& frames) {
  constexpr uint64_t kLeastTurns = 8;
  std::map<std::string, uint64_t> turns;
  for (const NativeFrame& frame : frames)
    if (!frame.inlined && !frame.module.empty())
      turns[stableNameOf(frame)] += std::max<uint64_t>(frame.repeats, 1);
  const auto found =
      std::ranges::find_if(turns, [](const auto& each) { return each.second >= kLeastTurns; });
  return found == turns.end() ? "" : found->first;
}

/// Without symbols, the VM's frames that report an error cannot be told from the one that met it.
const NativeFrame* blamedFrame(const Incident& incident) {
  std::span frames(incident.nativeFrames);
  const NativeFrame* culprit = culpritOf(incident.nativeFrames);
  if (culprit == nullptr || incident.cause.crashKind != CrashKind::fatalError) return culprit;
  if (!incident.cause.sourceFile.empty()) return culprit->symbol.empty() ? nullptr : culprit;
  const auto outside = std::ranges::find_if(
      frames, [](const NativeFrame& frame) { return !isBystander(frame) && !isInVm(frame); });
  return outside == frames.end() ? culprit : &*outside;
}

/// Where no Java frame called a library, its own first function says what it was doing.
const NativeFrame* entryInto(const std::vector<NativeFrame>& frames, const NativeFrame& blamed) {
  if (blamed.module.find(".so") == std::string::npos || isInVm(blamed)) return nullptr;
  const NativeFrame* entry = &blamed;
  while (entry != &frames.back() && entry[1].module == blamed.module && !entry[1].guessed) ++entry;
  return entry->function == blamed.function ? nullptr : entry;
}

std::string nameOfTrouble(const Incident& incident, bool jumpedAstray) {
  const DumpCause& cause = incident.cause;
  if (cause.crashKind == CrashKind::stackOverflow) return "stack overflow";
  if (cause.crashKind == CrashKind::sentSignal && !cause.message.empty())
    return "safepoint timeout";
  if (cause.sourceLine)
    return fmt::format("fatal error at {}:{}", cause.sourceFile, *cause.sourceLine);
  if (cause.crashKind == CrashKind::fatalError || !cause.fault) return "fatal error";
  if (!jumpedAstray) return cause.fault->signal;
  return cause.fault->signal + (incident.nativeFrames.front().pc == 0 ? " calling a null pointer"
                                                                      : " calling a bad address");
}

}  // namespace

const NativeFrame* culpritOf(const std::vector<NativeFrame>& frames) {
  if (frames.empty()) return nullptr;
  // Only a call that went astray leaves a frame in no module on top of others.
  const bool jumpedAstray =
      frames.size() > 1 && frames[0].module.empty() && frames[1].javaFrames == 0;
  const auto found =
      std::find_if_not(frames.begin() + (jumpedAstray ? 1 : 0), frames.end(), isBystander);
  if (found != frames.end() && !found->guessed) return &*found;
  return &*std::ranges::find(frames, false, &NativeFrame::inlined);
}

const Frame* culpritOf(const std::vector<Frame>& frames) {
  if (frames.empty()) return nullptr;
  const auto found = std::ranges::find_if(frames, [](const Frame& frame) {
    return !frame.hidden && frame.className.find("$$Lambda") == std::string::npos &&
           !startsWithAny(frame.className, {"java.", "javax.", "jdk.", "sun.", "com.sun.",
                                            "com.ibm.oti.", "com.ibm.jit.", "openj9."});
  });
  return found == frames.end() ? &frames.front() : &*found;
}

std::string stableNameOf(const NativeFrame& frame) {
  if (frame.symbol.empty() && frame.function.empty())
    return frame.module + "+" + hex(frame.moduleOffset);
  return frame.module + "!" + functionOf(frame);
}

std::string stableNameOf(const Frame& frame) {
  const std::string_view name = frame.className;
  const size_t end = std::min({name.find('/'), name.find("$$"), name.find(".0x")});
  return std::string(name.substr(0, end)) + "." + frame.method;
}

DumpText signatureOf(const Incident& incident) {
  const DumpCause& cause = incident.cause;
  // Any thread may be the one that finds memory full or takes a signal, so its frames are left out.
  if (cause.kind == DumpCause::Kind::outOfMemory)
    return DumpText::format("OutOfMemoryError{}{}", cause.message.empty() ? "" : ": ",
                            withoutNumbers(cause.message));
  if (!incident.isCrash()) return {};
  if (cause.crashKind == CrashKind::unknown && !cause.fault && incident.isUncertain)
    return DumpText::plain("unknown");
  if (cause.crashKind == CrashKind::nativeOutOfMemory) return withoutNumbers(cause.message);
  if (cause.crashKind == CrashKind::sentSignal && !incident.sentByItself && cause.fault)
    return DumpText::plain(cause.fault->signal + " sent by another process");

  const std::vector<NativeFrame>& frames = incident.nativeFrames;
  const bool jumpedAstray = cause.fault && !frames.empty() && frames[0].module.empty() &&
                            cause.fault->signal == "SIGSEGV" &&
                            cause.fault->address == frames[0].pc;
  std::string signature = nameOfTrouble(incident, jumpedAstray);
  std::string native = cause.crashKind == CrashKind::stackOverflow ? nameOfRecursion(frames) : "";
  const NativeFrame* blamed = blamedFrame(incident);
  if (native.empty() && blamed != nullptr && !blamed->module.empty())
    native = stableNameOf(*blamed);
  const Frame* java = culpritOf(incident.frames);
  if (native.empty() && java == nullptr && !incident.compiling && !cause.sourceLine)
    return DumpText::plain("unknown " + signature);
  if (!native.empty()) signature += " in " + native;
  if (incident.compiling) {
    signature += " compiling " +
                 stableNameOf(Frame{incident.compiling->className, incident.compiling->method});
  } else if (java != nullptr) {
    signature += (native.empty() ? " in " : " from ") + stableNameOf(*java);
  } else if (blamed != nullptr && cause.crashKind != CrashKind::stackOverflow) {
    if (const NativeFrame* entry = entryInto(frames, *blamed))
      signature += " from " + entry->function;
  }
  return DumpText::plain(incident.isUncertain ? "unknown " + signature : signature);
}

}  // namespace jddr
