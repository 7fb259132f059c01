#include <algorithm>
#include <array>

#include "dump/faults.h"
#include "hotspot/activity/hotspot_activity.h"
#include "hotspot/flags.h"
#include "jdk/library.h"
#include "memory/probing.h"
#include "structures/hotspot/java_threads.h"

namespace jddr::hotspot::activity {
namespace {

using CauseKind = DumpCause::Kind;

/// What -XX:+CrashOnOutOfMemoryError puts before the error's message (utilities/debug.cpp).
constexpr std::string_view kOutOfMemoryPrefix = "OutOfMemory encountered: ";
constexpr std::string_view kJniErrorPrefix = "FATAL ERROR in native method: ";
/// The errors that the VM runs -XX:OnOutOfMemoryError for.
constexpr std::array<std::string_view, 5> kOutOfMemoryMessages = {
    "Java heap space", "GC overhead limit exceeded", "Metaspace", "Compressed class space",
    "Requested array size exceeds VM limit"};

DumpCause causeOfRecord(const ErrorRecord& record, uint64_t threadId) {
  if (record.detail.starts_with(kOutOfMemoryPrefix))
    return {CauseKind::outOfMemory,
            outOfMemoryMessage(record.detail.substr(kOutOfMemoryPrefix.size())), threadId};
  DumpCause cause{
      .kind = CauseKind::crash,
      .nativeThreadId = threadId,
      .crashKind = CrashKind::fatalError,
      .sourceFile = std::string(record.file.substr(record.file.find_last_of("/\\") + 1))};
  if (!record.file.empty()) cause.sourceLine = record.line;
  if (record.failedCall().empty()) {
    // The details are formatted, and may quote the program.
    cause.message = DumpText::format("{}{}{}", record.message, record.detail.empty() ? "" : ": ",
                                     DumpText(std::string(record.detail)));
    return cause;
  }
  cause.crashKind = CrashKind::nativeOutOfMemory;
  cause.requestedBytes = record.bytes;
  const std::string_view call = record.failedCall();
  cause.message =
      DumpText::format("Native memory allocation ({}) failed to {} {} bytes{}{}", call,
                       call == "malloc" ? "allocate"
                       : call == "mmap" ? "map"
                                        : "protect",
                       record.bytes, record.detail.empty() ? "" : " for ",
                       record.detail.substr(0, record.detail.find_last_not_of('.') + 1));
  return cause;
}

class CauseFinder {
 public:
  CauseFinder(const Jvm& jvm, const Unwinder& unwinder, Diagnostics& diagnostics)
      : jvm_(jvm),
        context_(jvm.context()),
        memory_(jvm.memory()),
        dump_(memory_.dump()),
        unwinder_(unwinder),
        diagnostics_(diagnostics) {}

  DumpCause find() const {
    if (context_.lostItsVariables) return findBySignals();
    if (const auto record = readErrorRecord(context_))
      return causeOfRecord(*record, idOfReporter(record->thread));
    if (const auto reporter = execution::VMErrorPointer::_thread(context_);
        reporter && !reporter->isNull())
      return causeBySignal(idOfReporter(reporter->address()));
    // JDK 8 does not export the reporting thread, and a crash may be in none of the VM's.
    if (dump_.fault && (isFaultSignal(dump_.fault->signal) || abortedItself(*dump_.fault)))
      return causeBySignal(dump_.fault->threadId);
    if (hasOption("OnError") || flagIsOn(context_, "ShowMessageBoxOnError")) {
      for (const NativeThread& thread : dump_.threads)
        if (handlesFault(thread.id)) return causeBySignal(thread.id);
    }
    return hasOption("OnOutOfMemoryError") ? outOfMemoryCommand() : DumpCause();
  }

 private:
  DumpCause findBySignals() const {
    if (dump_.fault && (isFaultSignal(dump_.fault->signal) || abortedItself(*dump_.fault)))
      return causeBySignal(dump_.fault->threadId);
    if (dump_.fault && dump_.fault->wasSent()) return {};
    throw Unanswerable("it was among the variables that the dump lacks");
  }

  uint64_t idOfReporter(Address thread) const {
    uint64_t id = dump_.fault ? dump_.fault->threadId : 0;
    if (thread != 0)
      diagnostics_.attempt("the thread that reported a fatal error", [&] {
        id = execution::JavaThreadPointer(context_, thread)._osthread()._thread_id().value();
      });
    return id;
  }

  /// As opposed to `kill -ABRT`, which asks for a dump.
  bool abortedItself(const Fault& fault) const {
    if (fault.signal != "SIGABRT") return false;
    if (!fault.code.empty()) return fault.code == "SI_TKILL";
    // The dump does not say who sent it. One from outside goes to the launcher's idle first thread.
    return handlesFault(fault.threadId) ||
           (!jvm_.info().starting &&
            std::ranges::count(jvm_.threads().all(), fault.threadId, &Thread::nativeId) != 0);
  }

  bool hasOption(std::string_view name) const { return !optionText(name).empty(); }

  std::string optionText(std::string_view name) const {
    Diagnostics ignored;
    const std::vector<VmFlag> flags = jvm_.flags(ignored);
    const auto flag = std::ranges::find(flags, name, &VmFlag::name);
    return flag == flags.end() ? "" : flag->value.unredacted();
  }

  std::vector<Fault> faultsOn(uint64_t id) const {
    const NativeThread* thread = findNativeThread(dump_, id);
    return thread == nullptr ? std::vector<Fault>() : findFaultsOn(memory_, *thread);
  }

  bool handlesFault(uint64_t id) const {
    const std::vector<Fault> faults = faultsOn(id);
    return !faults.empty() && isFaultSignal(faults.front().signal);
  }

  DumpCause causeBySignal(uint64_t id) const {
    DumpCause cause{.kind = CauseKind::crash, .nativeThreadId = id};
    const std::vector<Fault> faults = faultsOn(id);
    if (faults.empty()) return cause;
    const Fault& first = faults.front();
    cause.fault = first;
    const bool isDumpsOwn = faults.size() == 1 && dump_.fault && dump_.fault->threadId == id;
    if (!isDumpsOwn) context_.noteRecognised(kSignalFrameRecognised);
    if (first.signal == "SIGABRT" && first.registers) readJniError(*first.registers, cause);
    if (first.signal == "SIGILL" && first.wasSent() && first.sender &&
        first.sender->pid == dump_.processId && !context_.lostItsVariables &&
        flagIsOn(context_, "AbortVMOnSafepointTimeout"))
      cause.message = DumpText::format(
          "this thread did not reach a safepoint within {} ms, so the VM stopped it "
          "(-XX:+AbortVMOnSafepointTimeout)",
          optionText("SafepointTimeoutDelay"));
    return cause;
  }

  // JNI's FatalError and -Xcheck:jni print a line and abort, with no record. The line was formatted
  // on this stack, and nothing that goes on running writes its prefix.
  void readJniError(const Registers& registers, DumpCause& cause) const {
    constexpr uint64_t kNearBytes = 32 << 10;
    const Segment* stack = findByAddress(dump_.segments, registers.sp);
    if (stack == nullptr) return;
    const AddressRange near{registers.sp - kNearBytes, registers.sp + kNearBytes};
    if (const Address line =
            findLastText(memory_, near.intersection(stack->range), kJniErrorPrefix)) {
      context_.noteRecognised("a JNI error's message, on its thread's stack");
      return setJniError(probeText(memory_, line + kJniErrorPrefix.size()), cause);
    }
    // On JDK 8 later calls overwrite the line.
    const std::vector<NativeFrame> frames = unwinder_.unwind(registers);
    for (size_t index = 0; index + 1 < frames.size(); ++index) {
      const std::string& function = frames[index].function;
      if (function == "jni_FatalError")
        return setJniError(textKeptBy(frames[index], frames[index + 1]), cause);
      if (function.starts_with("checked_jni_") && index > 0 &&
          std::ranges::count(frames, "os::abort", &NativeFrame::function) != 0) {
        cause.crashKind = CrashKind::fatalError;
        cause.message = DumpText::format("{}-Xcheck:jni refused a call of {}", kJniErrorPrefix,
                                         function.substr(function.rfind('_') + 1));
      }
    }
  }

  static void setJniError(std::string_view text, DumpCause& cause) {
    cause.crashKind = CrashKind::fatalError;
    cause.message =
        DumpText::format("{}{}", kJniErrorPrefix,
                         text.empty() ? DumpText::plain("(the dump has lost the message)")
                                      : DumpText(std::string(text.substr(0, text.find('\n')))));
  }

  // The function keeps its argument in a register that calls preserve. It counts only if no other
  // register that the function has set points to text.
  std::string_view textKeptBy(const NativeFrame& frame, const NativeFrame& caller) const {
    constexpr size_t kLeastCharacters = 7;  // A pointer's own bytes may look like six.
    std::vector<std::string_view> texts;
    for (const Register& each : frame.registers.all) {
      const std::string_view text = probeText(memory_, each.value);
      if (text.size() >= kLeastCharacters && caller.registers.named(each.name) != each.value)
        texts.push_back(text);
    }
    if (texts.size() != 1) return {};
    context_.noteRecognised("a JNI error's message, in a register of jni_FatalError");
    return texts.front();
  }

  // The thread waits inside the VM for the command to end, with the message in its C++ frames.
  // Those are searched for a pointer to one of the VM's constant messages, inside a library. A
  // stale one could mislead, so only a thread that is runnable yet blocked in the VM is searched,
  // and only if the option is set.
  DumpCause outOfMemoryCommand() const {
    if (jvm_.info().starting) return {};
    for (const Thread& thread : jvm_.threads().all()) {
      const execution::JavaThreadPointer javaThread(context_, thread.address);
      if (thread.state != ThreadState::runnable ||
          javaThread._thread_state() != execution::JavaThreadState::blocked(context_))
        continue;
      const NativeThread* native = findNativeThread(dump_, thread.nativeId);
      if (native == nullptr || !native->registers) continue;
      std::string_view found;
      const AddressRange frames{native->registers->sp,
                                javaThread._anchor()._last_Java_sp().value()};
      forEachWord(memory_, frames.intersection(thread.nativeStack), [&](Address slot, uint64_t) {
        const auto known =
            std::ranges::find(kOutOfMemoryMessages, probeConstantText(memory_, slot));
        if (found.empty() && known != kOutOfMemoryMessages.end()) found = *known;
      });
      if (found.empty()) continue;
      context_.noteRecognised("the OutOfMemoryError's message, on its thread's stack");
      return {CauseKind::outOfMemory, outOfMemoryMessage(found), thread.nativeId};
    }
    return {};
  }

  const Jvm& jvm_;
  const Context& context_;
  const AddressSpace& memory_;
  const Dump& dump_;
  const Unwinder& unwinder_;
  Diagnostics& diagnostics_;
};

}  // namespace

DumpCause findCause(const Jvm& jvm, const Unwinder& unwinder, Diagnostics& diagnostics) {
  return CauseFinder(jvm, unwinder, diagnostics).find();
}

}  // namespace jddr::hotspot::activity
