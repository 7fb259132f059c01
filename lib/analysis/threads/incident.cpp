#include "analysis/threads/incident.h"

#include <llvm/ADT/StringExtras.h>

#include "analysis/threads/thread_set.h"
#include "base/text.h"

namespace jddr {
namespace {

const NativeThread* nativeThreadWithId(const Dump& dump, uint64_t id) {
  const auto found = std::ranges::find(dump.threads, id, &NativeThread::id);
  return found == dump.threads.end() ? nullptr : &*found;
}

DumpCause causeInDumpFile(const AddressSpace& memory) {
  std::optional<Fault> fault = memory.dump().fault;
  if (!fault) return {};
  // A handler that gives up ends the process with a signal of its own.
  const NativeThread* thread = nativeThreadWithId(memory.dump(), fault->threadId);
  if (thread != nullptr && !fault->address && memory.dump().format == DumpFormat::elf)
    for (const Fault& handled : findSignalFrames(memory, *thread))
      if (handled.address || handled.code == "SI_KERNEL") fault = handled;
  if (fault->code == "SI_USER" && (fault->signal == "SIGABRT" || fault->signal == "SIGQUIT"))
    return {.message = DumpText::plain("kill sent " + fault->signal)};
  return {.kind = DumpCause::Kind::crash, .nativeThreadId = fault->threadId, .fault = fault};
}

void findGuiltyThread(const Jvm& jvm, Incident& incident, Work& work) {
  const uint64_t id = incident.cause.nativeThreadId;
  const ThreadSet platform(jvm, false, work);
  const Thread* thread = platform.runningOn(id);
  if (thread == nullptr) return;
  incident.thread = *thread;
  Diagnostics unreadable;
  if (classNameAt(jvm, thread->object, unreadable) == kCarrierThreadClass)
    incident.thread = *ThreadSet(jvm, true, work).runningOn(id);
  incident.frames = jvm.threads().frames(*incident.thread, work.diagnostics);
}

bool startsWithAny(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
}

// These are on top of many unrelated crashes, and the C library picks its routines by CPU.
bool isBystander(const NativeFrame& frame) {
  return startsWithAny(toLower(frame.module),
                       {"libc.so", "libc-2.", "libpthread", "ld-musl", "libstdc++", "libgcc_s",
                        "linux-vdso", "[vdso]", "ntdll.", "kernelbase.", "ucrtbase.", "msvcr",
                        "vcruntime", "libsystem_"}) ||
         startsWithAny(frame.symbol, {"os::abort", "os::die", "VMError::", "report_"});
}

std::string stableNameOf(const NativeFrame& frame) {
  if (frame.symbol.empty()) return frame.module + "+" + hex(frame.moduleOffset);
  // Without the parameters, or the suffix of a part that the compiler split off.
  const size_t nameStart = frame.symbol.starts_with('(') ? 1 : 0;
  const size_t nameEnd = frame.symbol.find_first_of("(.", nameStart);
  return frame.module + "!" + llvm::StringRef(frame.symbol).take_front(nameEnd).rtrim().str();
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

}  // namespace

Incident findIncident(const AddressSpace& memory, const Jvm* jvm, const Unwinder& unwinder,
                      Work& work) {
  Incident incident;
  const bool vmKnows =
      jvm != nullptr &&
      attemptPart(work.diagnostics,
                  "the VM's record of the dump's cause, so the signal may mislead",
                  [&] { incident.cause = jvm->threads().dumpCause(work.diagnostics); });
  if (!vmKnows) incident.cause = causeInDumpFile(memory);
  DumpCause& cause = incident.cause;
  if (cause.kind == DumpCause::Kind::requested) return incident;
  if (cause.nativeThreadId == 0 && cause.fault) cause.nativeThreadId = cause.fault->threadId;

  if (vmKnows)
    attemptPart(work.diagnostics, "the guilty thread",
                [&] { findGuiltyThread(*jvm, incident, work); });
  const NativeThread* thread = nativeThreadWithId(memory.dump(), cause.nativeThreadId);
  if (cause.fault && cause.fault->registers) {
    incident.nativeFrames = unwinder.unwind(*cause.fault->registers);
  } else if (thread != nullptr && thread->registers) {
    incident.nativeFrames = unwinder.unwind(*thread->registers);
  }
  return incident;
}

const NativeFrame* culpritOf(const std::vector<NativeFrame>& frames) {
  if (frames.empty()) return nullptr;
  const auto found = std::ranges::find_if_not(frames, isBystander);
  return found == frames.end() || found->guessed ? &frames.front() : &*found;
}

const Frame* culpritOf(const std::vector<Frame>& frames) {
  if (frames.empty()) return nullptr;
  const auto found = std::ranges::find_if(frames, [](const Frame& frame) {
    return !frame.hidden &&
           !startsWithAny(frame.className, {"java.", "javax.", "jdk.", "sun.", "com.sun.",
                                            "com.ibm.oti.", "com.ibm.jit.", "openj9."});
  });
  return found == frames.end() ? &frames.front() : &*found;
}

std::string stableNameOf(const Frame& frame) {
  const std::string_view name = frame.className;
  const size_t end = std::min({name.find('/'), name.find("$$"), name.find(".0x")});
  return std::string(name.substr(0, end)) + "." + frame.method;
}

std::string describeFault(const Fault& fault) {
  return fault.signal + (fault.code.empty() ? "" : " (" + fault.code + ")") +
         (fault.address ? " at " + hex(*fault.address) : "");
}

DumpText signatureOf(const Incident& incident) {
  const DumpCause& cause = incident.cause;
  // Any thread may be the one that finds the heap full, so its frames are no part of the name.
  if (cause.kind == DumpCause::Kind::outOfMemory)
    return DumpText::format("OutOfMemoryError{}{}", cause.message.empty() ? "" : ": ",
                            DumpText(withoutNumbers(cause.message.unredacted()),
                                     withoutNumbers(cause.message.redacted())));
  if (!incident.isCrash()) return {};
  std::string signature = cause.fault ? cause.fault->signal : "fatal error";
  const NativeFrame* native = culpritOf(incident.nativeFrames);
  const bool inModule = native != nullptr && !native->module.empty();
  if (inModule) signature += " in " + stableNameOf(*native);
  if (const Frame* frame = culpritOf(incident.frames))
    signature += (inModule ? " from " : " in ") + stableNameOf(*frame);
  return DumpText::plain(signature);
}

}  // namespace jddr
