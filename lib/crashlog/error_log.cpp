#include <llvm/ADT/StringExtras.h>

#include "base/text.h"
#include "crashlog/lines.h"
#include "crashlog/log.h"
#include "dump/faults.h"
#include "dump/registers.h"

// HotSpot's hs_err file, as VMError::report() in utilities/vmError.cpp writes it since JDK 8.
namespace jddr::crashlog {
namespace {

/// "  0x... JavaThread "main" daemon [_thread_blocked, id=7, stack(0x1000,0x2000)]".
Thread threadOfLine(Text line, Address address) {
  const Text type = line.substr(line.find("0x")).split(' ').second.ltrim().split(' ').first;
  const Text afterName = line.substr(line.rfind('"') + 1);
  Thread thread{.name = line.contains('"') ? line.slice(line.find('"') + 1, line.rfind('"')).str()
                                           : type.str(),
                .nativeId = numberAfter(afterName, "id=").value_or(0),
                .address = address,
                .hasState = false,
                .hasIdentity = false};
  if (thread.name == "VMThread") thread.name = "VM Thread";
  if (Text(thread.name).contains(" CompilerThread")) {
    thread.kind = ThreadKind::compiler;
  } else if (type != "JavaThread") {
    thread.kind = type.contains("GC") || type == "WorkerThread" ? ThreadKind::gc : ThreadKind::vm;
  }
  return thread;
}

/// "j  a.B.run()V+6 java.base@17", "J 12% c2 a.B.run()V (40 bytes) @ 0x...".
std::optional<Frame> javaFrameOfLine(Text line) {
  const size_t open = line.find('(');
  if (open == Text::npos) return std::nullopt;
  Frame frame = frameOfMethod(line.take_front(open).rsplit(' ').second);
  const Text rest = line.substr(open).split(' ').first;
  frame.descriptor = rest.rsplit('+').first.str();
  if (line.front() == 'J') frame.type = FrameType::compiled;
  if (const auto bci = numberAfter(rest, "+")) frame.bci = static_cast<int>(*bci);
  return frame;
}

class ErrorLogReader {
 public:
  ErrorLogReader(Dump& dump, Log& log)
      : dump_(dump),
        log_(log),
        cause_(log.cause),
        lines_(linesOf(dump.file, {"A fatal error has been detected by the",
                                   "There is insufficient memory for the Java"})) {}

  void read() {
    // Text that follows may be another log.
    const auto end = std::find_if(lines_.begin() + 1, lines_.end(), [](Text line) {
      return line == "END." || line.contains("A fatal error has been detected by the");
    });
    const bool hasEnd = end != lines_.end() && *end == "END.";
    lines_.erase(end, lines_.end());
    readVm();
    readModules();
    readError();
    readThreads();
    readStack();
    readEvents();
    readFlags();
    dump_.truncated = !hasEnd && first("vm_info:").empty();
    if (dump_.truncated)
      dump_.damage.add("the log is cut short, so its later sections are missing");
  }

 private:
  Text first(Text start) const {
    const auto found =
        std::ranges::find_if(lines_, [&](Text line) { return line.startswith(start); });
    return found == lines_.end() ? Text() : *found;
  }

  /// The lines after a heading, up to a blank one. Blank lines straight after it are skipped.
  std::span<const Text> section(Text heading) const {
    auto start = std::ranges::find_if(lines_, [&](Text line) { return line.startswith(heading); });
    if (start != lines_.end())
      start = std::find_if_not(start + 1, lines_.end(), std::mem_fn(&Text::empty));
    return {start, std::find(start, lines_.end(), "")};
  }

  void readVm() {
    constexpr std::pair<std::string_view, std::string_view> kCollectors[] = {
        {"g1 gc", "g1"},
        {"serial gc", "serial"},
        {"parallel gc", "parallel"},
        {"concurrent mark sweep gc", "cms"},
        {" z gc", "zgc"},
        {"shenandoah gc", "shenandoah"},
        {"epsilon gc", "epsilon"},
        {"garbage-first", "g1"},
        {"PSYoungGen", "parallel"},
        {"par new generation", "cms"},
        {"def new generation", "serial"}};
    const Text vm = first("# Java VM:"), build = first("vm_info:");
    readPlatform(vm, dump_);
    readPlatform(between(build, " for ", " "), dump_);
    VmInfo& info = log_.info;
    info.build = between(build, "vm_info: ").str();
    info.javaVersion = javaVersionIn(between(first("# JRE version:"), "(build "));
    if (info.javaVersion.empty()) info.javaVersion = javaVersionIn(between(build, "JRE ("));
    info.compressedReferences = vm.contains("compressed oops");
    const std::span<const Text> heap = section("Heap:");
    info.collector = "unknown";
    for (const auto& [words, name] : kCollectors)
      if (info.collector == "unknown" &&
          (vm.contains(words) || (!heap.empty() && heap.front().contains(words))))
        info.collector = name;
    if (const auto megabytes = numberAfter(first("Heap address:"), "size:"))
      info.maxHeapBytes = *megabytes << 20;
    const Text options = between(first("jvm_args:"), ":").trim(),
               command = between(first("java_command:"), ":").trim();
    const Text summary = between(first("Command Line:"), ":").trim();
    if (!command.empty() || !summary.empty())
      info.commandLine =
          "java " + (summary.empty() ? (options + (options.empty() ? "" : " ") + command).str()
                                     : summary.str());

    Surroundings& around = log_.surroundings;
    around.uptimeSeconds = secondsAfter(
        first("Time:").empty() ? first("elapsed time:") : first("Time:"), "elapsed time:");
    around.processors = numberAfter(first("CPU:"), "total");
    around.usableProcessors = numberAfter(first("CPU:"), "initial active");
    const Text physical = between(first("Memory:"), "physical ", "(").trim();
    around.memoryBytes = parseByteSize(physical);
    if (const auto limit = numberAfter(first("memory_limit_in_bytes:"), ":"))
      around.usableMemoryBytes = *limit
                                 << (first("memory_limit_in_bytes:").endswith(" k") ? 10 : 0);
  }

  // Linux gives its mappings, Windows "0x1000 - 0x2000 path", and macOS "0x1000 path".
  void readModules() {
    for (const Text line : section("Dynamic libraries:")) {
      const size_t path = line.startswith("0x") ? line.find('\t') : line.find(" /");
      const auto start = parseHex(line.take_front(line.find_first_of(" -\t")));
      if (path == Text::npos || !start) continue;
      const Text name = line.substr(path).trim();
      const Text last = between(line.take_front(path), "-").ltrim().split(' ').first;
      const Address end = parseHex(last).value_or(*start + 1);
      if (!dump_.modules.empty() && dump_.modules.back().path == name) {
        dump_.modules.back().range.end = end;
      } else if (line.startswith("0x") || name.contains(".so") || name.contains("/bin/")) {
        dump_.modules.push_back({{*start, end}, name.str()});
      }
    }
  }

  std::optional<Registers> readRegisters() const {
    std::map<std::string, uint64_t, std::less<>> values;
    for (const Text line : section("Registers:")) {
      for (Text rest = line; rest.contains('=');) {
        const Text before = rest.split('=').first.rtrim();
        const std::string name = toLower(before.substr(before.rfind(' ') + 1));
        if (const auto value = numberAfter(rest, "=")) values.emplace(name, *value);
        rest = rest.split('=').second;
      }
    }
    return readNamedRegisters(dump_.target, [&](std::string_view name) -> std::optional<uint64_t> {
      auto found = values.find(name);
      if (found == values.end() && name.starts_with('x'))
        found = values.find("r" + std::string(name.substr(1)));
      return found == values.end() ? std::nullopt : std::optional(found->second);
    });
  }

  void readFault(Text heading) {
    const Text info = first("siginfo:");
    Fault fault{.signal = heading.drop_front().ltrim().split(' ').first.str(),
                .code = between(between(info, "si_code:"), "(", ")").str(),
                .registers = readRegisters()};
    if (const auto sender =
            info.contains("si_pid") ? numberAfter(info, "si_pid:") : numberAfter(info, "from pid:"))
      fault.sender = {*sender, numberAfter(info, "uid:").value_or(0)};
    if (!fault.wasSent() && fault.code != "SI_KERNEL")
      fault.address =
          info.contains("si_addr") ? numberAfter(info, "si_addr:") : numberAfter(info, " address");
    if (!fault.registers)
      fault.registers = Registers{.pc = numberAfter(heading, "pc=").value_or(0)};
    if (fault.signal == "SIGILL" && fault.sender && fault.sender->pid == dump_.processId &&
        Text(log_.info.commandLine.unredacted()).contains("+AbortVMOnSafepointTimeout"))
      cause_.message = DumpText::plain(
          "this thread did not reach a safepoint in time, so the VM stopped it "
          "(-XX:+AbortVMOnSafepointTimeout)");
    cause_.fault = fault;
  }

  void readError() {
    cause_.kind = DumpCause::Kind::crash;
    const auto heading = std::ranges::find_if(
        lines_, [](Text line) { return line.startswith("#") && line.contains("pid="); });
    if (heading != lines_.end()) {
      dump_.processId = numberAfter(*heading, "pid=").value_or(0);
      if (heading->contains(" at pc=")) return readFault(*heading);
      const auto [file, line] = between(*heading, "Error (", ")").rsplit(':');
      cause_.sourceFile = file.substr(file.find_last_of("/\\") + 1).str();
      if (const auto number = parseCount(line)) cause_.sourceLine = static_cast<int>(*number);
      cause_.crashKind = CrashKind::fatalError;
      if (heading + 1 != lines_.end()) readMessage(heading[1].ltrim("# "));
    }
    if (const Text failure = first("# Native memory allocation").substr(2); !failure.empty()) {
      cause_.crashKind = CrashKind::nativeOutOfMemory;
      cause_.requestedBytes = numberAfter(between(failure, "failed to "), " ");
      const Text purpose = failure.contains("Error detail: ") ? between(failure, "Error detail: ")
                                                              : between(failure, " bytes for ");
      cause_.message = DumpText::format("{} bytes{}{}", failure.split(" bytes").first.str(),
                                        purpose.empty() ? "" : " for ", purpose.rtrim('.').str());
    }
  }

  void readMessage(Text message) {
    constexpr std::string_view kOutOfMemory = "OutOfMemory encountered: ";
    if (message.contains(kOutOfMemory)) {
      cause_ = {DumpCause::Kind::outOfMemory, DumpText::plain(between(message, kOutOfMemory))};
      return;
    }
    // What follows the failed condition is formatted, and may quote the program.
    const size_t end = message.startswith("fatal error")        ? message.find(':')
                       : message.find("failed: ") == Text::npos ? Text::npos
                                                                : message.find("failed: ") + 6;
    cause_.message =
        DumpText::format("{}{}{}", message.take_front(end).str(), end == Text::npos ? "" : ": ",
                         DumpText(message.substr(end).ltrim(": ").str()));
  }

  void readThreads() {
    const auto add = [&](Text line) {
      const Address address =
          numberAfter(line, line.contains('(') && line.startswith("Current") ? "("
                            : line.startswith("=>")                          ? "=>"
                                                                             : " ")
              .value_or(0);
      Thread thread = threadOfLine(line, address);
      std::vector<Thread>& list = line.contains("JavaThread") ? log_.threads : log_.ownThreads;
      if (address != 0 && std::ranges::count(list, address, &Thread::address) == 0)
        list.push_back(thread);
      return thread;
    };
    for (const Text heading : {"Java Threads:", "Other Threads:"})
      for (const Text line : section(heading))
        if (line.contains("0x")) add(line);
    if (const Text current = first("Current thread (0x"); !current.empty()) {
      const Thread thread = add(current);
      cause_.nativeThreadId = thread.nativeId;
      current_ = thread.address;
    }
    // JDK 8 gives a pthread_t there on Linux, which is no id.
    const auto heading =
        std::ranges::find_if(lines_, [](Text line) { return line.contains(", tid="); });
    if (cause_.nativeThreadId == 0 && heading != lines_.end())
      cause_.nativeThreadId = numberAfter(*heading, "tid=").value_or(0);
    if (cause_.fault) cause_.fault->threadId = cause_.nativeThreadId;
    for (const auto* list : {&log_.threads, &log_.ownThreads})
      for (const Thread& thread : *list) dump_.threads.push_back({thread.nativeId});

    const Text state = between(first("VM state:"), ":").trim();
    if (state.startswith("at safepoint") || state.startswith("synchronizing"))
      log_.safepoint = {
          state.startswith("at") ? Safepoint::State::stopped : Safepoint::State::stopping,
          between(first("VM_Operation ("), "): ", ",").str()};
    if (const std::span<const Text> task = section("Current CompileTask:");
        !task.empty() && task.front().contains("::")) {
      const auto [before, after] = task.front().split("::");
      Compilation& found = log_.compiling.emplace(
          Compilation{before.rsplit(' ').second.str(), after.split(' ').first.str()});
      found.exclusion =
          fmt::format("-XX:CompileCommand=exclude,{}::{}", found.className, found.method);
    }
  }

  // "Native frames" has the Java ones among them as far as the VM could walk, and "Java frames"
  // all.
  void readStack() {
    std::vector<Frame> among;
    std::vector<NativeFrame>& native = log_.nativeFrames[cause_.nativeThreadId];
    std::span<const Text> lines = section("Native frames:");
    if (lines.empty())
      lines =
          section("# Problematic frame:").first(section("# Problematic frame:").empty() ? 0 : 1);
    for (Text line : lines) {
      line = line.ltrim("# ");
      if (line.startswith("Java frames:")) break;
      if (line.startswith("j ") || line.startswith("J ")) {
        if (auto frame = javaFrameOfLine(line)) among.push_back(std::move(*frame));
        if (native.empty()) native.emplace_back();
      } else if (line.startswith("C ") || line.startswith("V ") ||
                 (native.empty() && line.startswith("v "))) {
        const bool hasModule = line.drop_front().ltrim().startswith("[");
        NativeFrame& frame =
            native.emplace_back(hasModule ? nativeFrameOf(dump_, between(line, "[", "]"),
                                                          between(line, "]").split("  (").first)
                                          : NativeFrame());
        if (!hasModule) frame.pc = numberAfter(line, " ").value_or(0);
        frame.javaFrames = among.size();
      }
    }
    if (!native.empty() && cause_.fault && cause_.fault->registers) {
      const Address pc = cause_.fault->registers->pc;
      // After a call through a null pointer, later releases start at the caller.
      if (pc == 0 && !native.front().module.empty()) native.emplace(native.begin());
      native.front().pc = pc;
    }
    std::vector<Frame>& frames = log_.frames[current_];
    // A thread of the VM's own gives those of the Java thread that it was working on.
    if (std::ranges::count(log_.threads, current_, &Thread::address) == 0) return;
    for (const Text line : section("Java frames:"))
      if (line.startswith("j ") || line.startswith("J "))
        if (auto frame = javaFrameOfLine(line)) frames.push_back(std::move(*frame));
    if (frames.size() < among.size()) frames = std::move(among);
  }

  void readEvents() {
    std::string name;
    bool isInEvent = false;
    for (const Text line : lines_) {
      if (line.endswith(" events):")) name = line.rsplit(" (").first.str();
      const bool isPrivate = Text(name).contains("exception");
      if (const auto seconds =
              line.startswith("Event: ") ? secondsAfter(line, "Event:") : std::nullopt) {
        Text message = line.drop_front(7).ltrim().split(' ').second;
        const Address thread =
            message.startswith("Thread 0x") ? numberAfter(message, "Thread").value_or(0) : 0;
        if (thread != 0) message = message.drop_front(7).split(' ').second;
        log_.events.push_back({name, *seconds, thread,
                               isPrivate ? DumpText(message.str()) : DumpText::plain(message)});
        isInEvent = true;
      } else if (isInEvent = isInEvent && !line.empty() && !line.endswith(" events):");
                 isInEvent &&
                 line.size() + log_.events.back().message.unredacted().size() < kMaxEventBytes) {
        DumpText& message = log_.events.back().message;
        message = DumpText::format("{}\n{}", message,
                                   isPrivate ? DumpText(line.str()) : DumpText::plain(line));
      }
    }
  }

  // "   size_t MaxHeapSize   = 134217728   {product} {command line}". JDK 8 has only the options.
  void readFlags() {
    for (const Text line : section("[Global flags]"))
      log_.flags.push_back({line.ltrim().split(' ').second.ltrim().split(' ').first.str(),
                            between(line, "=", "{").trim().str(),
                            line.rsplit('{').second.rtrim('}').split(',').first.str()});
    if (!log_.flags.empty()) return;
    for (const Text option : llvm::split(between(first("jvm_args:"), ":"), ' '))
      if (option.startswith("-")) log_.flags.push_back(flagOfOption(option, "command line"));
  }

  static constexpr size_t kMaxEventBytes = 4096;

  Dump& dump_;
  Log& log_;
  DumpCause& cause_;
  std::vector<Text> lines_;
  Address current_ = 0;
};

}  // namespace

void readErrorLog(Dump& dump, Log& log) { ErrorLogReader(dump, log).read(); }

}  // namespace jddr::crashlog
