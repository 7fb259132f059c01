#include <algorithm>
#include <array>

#include "hotspot/flags.h"
#include "hotspot/stacks/hotspot_threads.h"
#include "hotspot/stacks/vm_data.h"
#include "jdk/library.h"
#include "native/unwinder.h"
#include "structures/hotspot/java_threads.h"

namespace jddr::hotspot::execution {
namespace {

using CauseKind = DumpCause::Kind;

constexpr uint64_t kMaxMessageBytes = 1024;
/// What -XX:+CrashOnOutOfMemoryError puts before the error's message (utilities/debug.cpp).
constexpr std::string_view kOutOfMemoryPrefix = "OutOfMemory encountered: ";
constexpr std::string_view kMessageOnStack =
    "the OutOfMemoryError's message, on its thread's stack";
/// The errors that the VM runs -XX:OnOutOfMemoryError for.
constexpr std::array<std::string_view, 5> kOutOfMemoryMessages = {
    "Java heap space", "GC overhead limit exceeded", "Metaspace", "Compressed class space",
    "Requested array size exceeds VM limit"};

bool isFaultSignal(std::string_view signal) {
  return signal == "SIGSEGV" || signal == "SIGBUS" || signal == "SIGILL" || signal == "SIGFPE" ||
         signal == "SIGSYS" || signal.starts_with("EXCEPTION_");
}

/// The printable text at `address`, if a NUL ends it.
std::string_view messageAt(const AddressSpace& memory, Address address) {
  const Bytes bytes = memory.bytesFrom(address);
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()),
                              std::min<size_t>(bytes.size(), kMaxMessageBytes));
  const auto end = std::ranges::find_if(text, [](char c) { return c < ' ' && c != '\n'; });
  return end != text.end() && *end == 0 ? std::string_view(text.begin(), end) : std::string_view();
}

class CauseFinder {
 public:
  CauseFinder(const Runtime& runtime, const std::vector<Thread>& threads)
      : runtime_(runtime), memory_(runtime.memory), dump_(memory_.dump()), threads_(threads) {}

  DumpCause find(Diagnostics& diagnostics) const {
    if (const auto reporter = VMErrorPointer::_thread(runtime_.context);
        reporter && !reporter->isNull()) {
      uint64_t id = dump_.fault ? dump_.fault->threadId : 0;
      diagnostics.attempt("the thread that reported a fatal error",
                          [&] { id = reporter->_osthread()._thread_id().value(); });
      return fatalError(id);
    }
    // JDK 8 does not export the reporting thread, and a crash may be in none of the VM's.
    if (dump_.fault && (isFaultSignal(dump_.fault->signal) || abortedItself(*dump_.fault)))
      return fatalError(dump_.fault->threadId);
    if (hasOption("OnError") || flagIsOn(runtime_.context, "ShowMessageBoxOnError")) {
      for (const NativeThread& thread : dump_.threads)
        if (handledFault(thread.id)) return fatalError(thread.id);
    }
    return hasOption("OnOutOfMemoryError") ? outOfMemoryCommand() : DumpCause();
  }

 private:
  /// As opposed to `kill -ABRT`, which asks for a dump.
  bool abortedItself(const Fault& fault) const {
    if (fault.signal != "SIGABRT") return false;
    if (!fault.code.empty()) return fault.code == "SI_TKILL";
    // The dump does not say who sent it. One from outside goes to the launcher's idle first thread.
    return std::ranges::find(threads_, fault.threadId, &Thread::nativeId) != threads_.end() ||
           handledFault(fault.threadId);
  }

  bool hasOption(std::string_view name) const {
    Diagnostics ignored;
    const std::vector<VmFlag> flags = runtime_.jvm.flags(ignored);
    const auto flag = std::ranges::find(flags, name, &VmFlag::name);
    return flag != flags.end() && !flag->value.empty();
  }

  const NativeThread* nativeThread(uint64_t id) const {
    const auto found = std::ranges::find(dump_.threads, id, &NativeThread::id);
    return found != dump_.threads.end() && found->registers ? &*found : nullptr;
  }

  /// The error handler may fault again while it writes its report, so the outermost counts.
  std::optional<Fault> handledFault(uint64_t id) const {
    const NativeThread* thread = nativeThread(id);
    if (thread == nullptr) return std::nullopt;
    std::vector<Fault> signals = findSignalFrames(memory_, *thread);
    std::erase_if(signals, [](const Fault& each) {
      return !isFaultSignal(each.signal) && each.signal != "SIGTRAP";
    });
    if (signals.empty()) return std::nullopt;
    runtime_.context.noteRecognised(kSignalFrameRecognised);
    return signals.back();
  }

  DumpCause fatalError(uint64_t id) const {
    DumpCause cause{.kind = CauseKind::crash, .nativeThreadId = id, .fault = handledFault(id)};
    if (cause.fault) return cause;
    cause.message = reportedMessage();
    if (cause.message.empty()) cause.message = messageOnStack(id);
    const std::string_view message = cause.message.unredacted();
    if (const size_t at = message.find(kOutOfMemoryPrefix); at != std::string::npos) {
      return {CauseKind::outOfMemory,
              outOfMemoryMessage(message.substr(at + kOutOfMemoryPrefix.size())), id};
    }
    if (dump_.fault && dump_.fault->threadId == id) cause.fault = dump_.fault;
    return cause;
  }

  // Of VMError's variables, vmStructs has only _thread. The source declares _message, the buffer
  // _detail_msg and _thread in that order; compilers keep or reverse it, and may align the buffer.
  // So a few words on either side are tried for _message. One counts only if it points into a
  // library, at "fatal error" or at an assertion's "... failed", which no other variable there
  // does. That text is a constant of the VM's. The details are formatted, and may quote the
  // program.
  DumpText reportedMessage() const {
    constexpr uint64_t kMaxPadding = 64;
    const auto thread = VMErrorPointer::_threadEA(runtime_.context);
    if (!thread) return {};
    for (uint64_t gap = runtime_.wordBytes; gap <= kMaxPadding; gap += runtime_.wordBytes) {
      const Address after = thread->address() + gap;
      const Address before = thread->address() - gap + runtime_.wordBytes - kMaxMessageBytes;
      for (const auto& [detail, pointer] : {std::pair(after, after + kMaxMessageBytes),
                                            std::pair(before, before - runtime_.wordBytes)}) {
        const Address text = memory_.tryReadWord(pointer).value_or(0);
        if (memory_.moduleAt(text) == nullptr) continue;
        const std::string message(messageAt(memory_, text));
        if (message != "fatal error" && !message.ends_with(" failed")) continue;
        runtime_.context.noteRecognised("the fatal error's message, among VMError's variables");
        const DumpText details(std::string(messageAt(memory_, detail)));
        return details.empty() ? DumpText::plain(message)
                               : DumpText::format("{}: {}", message, details);
      }
    }
    return {};
  }

  // JDK 8 formats the message in a buffer on the reporting thread's stack. The live part of that
  // stack is searched for the VM's own prefix, which nothing else writes, and only once the thread
  // is known to be reporting a fatal error.
  std::string messageOnStack(uint64_t id) const {
    constexpr size_t kMaxStackBytes = 1 << 20;
    const NativeThread* thread = nativeThread(id);
    if (thread == nullptr) return {};
    const Bytes bytes = memory_.bytesFrom(thread->registers->sp);
    const std::string_view stack(reinterpret_cast<const char*>(bytes.data()),
                                 std::min(bytes.size(), kMaxStackBytes));
    const size_t at = stack.rfind(kOutOfMemoryPrefix);
    if (at == std::string_view::npos) return {};
    runtime_.context.noteRecognised(kMessageOnStack);
    return std::string(messageAt(memory_, thread->registers->sp + at));
  }

  // The thread waits inside the VM for the command to end, with the message in its C++ frames.
  // Those are searched for a pointer to one of the VM's constant messages, inside a library. A
  // stale one could mislead, so only a thread that is runnable yet blocked in the VM is searched,
  // and only if the option is set.
  DumpCause outOfMemoryCommand() const {
    for (const Thread& thread : threads_) {
      const JavaThreadPointer javaThread(runtime_.context, thread.address);
      if (thread.state != ThreadState::runnable ||
          javaThread._thread_state() != JavaThreadState::blocked(runtime_.context))
        continue;
      const NativeThread* native = nativeThread(thread.nativeId);
      if (native == nullptr) continue;
      std::string_view found;
      const AddressRange frames{native->registers->sp,
                                javaThread._anchor()._last_Java_sp().value()};
      forEachWord(memory_, frames.intersection(thread.nativeStack), [&](Address, uint64_t word) {
        if (!found.empty() || memory_.moduleAt(word) == nullptr) return;
        const auto known = std::ranges::find(kOutOfMemoryMessages, messageAt(memory_, word));
        if (known != kOutOfMemoryMessages.end()) found = *known;
      });
      if (found.empty()) continue;
      runtime_.context.noteRecognised(kMessageOnStack);
      return {CauseKind::outOfMemory, outOfMemoryMessage(found), thread.nativeId};
    }
    return {};
  }

  const Runtime& runtime_;
  const AddressSpace& memory_;
  const Dump& dump_;
  const std::vector<Thread>& threads_;
};

}  // namespace

DumpCause findDumpCause(const Runtime& runtime, const std::vector<Thread>& threads,
                        Diagnostics& diagnostics) {
  return CauseFinder(runtime, threads).find(diagnostics);
}

}  // namespace jddr::hotspot::execution
