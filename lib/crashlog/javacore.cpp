#include <cmath>

#include "base/text.h"
#include "crashlog/lines.h"
#include "crashlog/log.h"
#include "dump/faults.h"
#include "dump/registers.h"
#include "jvm/launcher.h"

// OpenJ9's javacore, as runtime/rasdump/javadump.cpp writes it: a tag and a text on each line.
namespace jddr::crashlog {
namespace {

/// Of "06:00:17:892038532", whose last part has three or nine digits.
std::optional<double> secondsInDay(Text time) {
  const auto [clock, fraction] = time.rsplit(':');
  const auto hours = numberAfter(":" + clock.str(), ":");
  const auto seconds = secondsAfter("=" + clock.take_back(2).str() + "." + fraction.str(), "=");
  const auto minutes = numberAfter(clock, ":");
  if (!hours || !minutes || !seconds) return std::nullopt;
  return static_cast<double>(*hours * 3600 + *minutes * 60) + *seconds;
}

class JavacoreReader {
 public:
  JavacoreReader(Dump& dump, Log& log) : dump_(dump), log_(log) {}

  void read() {
    log_.kind = VmKind::openj9;
    log_.info.collector = "gencon";
    dump_.truncated = true;
    for (const Text line : linesOf(dump_.file, {"0SECTION "})) {
      const auto [tag, rest] = line.split(' ');
      dump_.truncated = !rest.contains("END OF DUMP");
      if (!dump_.truncated) break;
      if (tag.startswith("3XM") || tag.startswith("4XE") || tag.startswith("5XE") ||
          tag.startswith("1XM")) {
        readThreadLine(tag, rest.trim());
      } else {
        readProcessLine(tag, rest.trim());
      }
    }
    if (dump_.truncated)
      dump_.damage.add("the log is cut short, so its later sections are missing");
    if (log_.flags.empty()) log_.info.collector = "unknown";
    linkThreads();
    readHistory();
    readCause();
  }

 private:
  void readProcessLine(Text tag, Text text) {
    VmInfo& info = log_.info;
    Surroundings& around = log_.surroundings;
    if (tag == "1TISIGINFO") event_ = text;
    if (tag == "1TINANOTIME") nanosAtDump_ = numberAfter(text, ":");
    if (tag == "2XHOSLEVEL" || tag == "3XHCPUARCH") readPlatform(text, dump_);
    if (tag == "3XHNUMCPUS") around.processors = numberAfter(text, ":");
    if (tag == "2CITARGETCPU") around.usableProcessors = numberAfter(text, ":");
    if (tag == "1CICONTINFO") around.inContainer = text.endswith("TRUE");
    if (tag == "3CICGRPINFO" && text.startswith("Memory Limit"))
      around.usableMemoryBytes = numberAfter(text, ":");
    if (tag.startswith("1XHEXCP") || tag == "2XHREGISTER")
      crashValues_.emplace(toLower(text.split(':').first), text.split(':').second.trim());
    if (tag == "1CIPROCESSID") dump_.processId = numberAfter(text, ":").value_or(0);
    if (tag == "1CICMDLINE" && text != "[not available]") info.commandLine = text.str();
    if (tag == "1CIJ9VMTAG") info.release = releaseOfOpenJ9(text);
    if (tag == "1TIDATETIMEUTC") dumpedAt_ = secondsInDay(between(text, " at ", " "));
    if (tag == "1CIOMRVERSION" || tag == "1CIGCVERSION")
      info.compressedReferences = text.contains("CMPRSS");
    if (const auto started = tag == "1CISTARTNANO" ? numberAfter(text, ":") : std::nullopt;
        started && nanosAtDump_)
      around.uptimeSeconds = static_cast<double>(*nanosAtDump_ - *started) / 1e9;
    if (tag == "1CIJAVAVERSION") {
      info.build = text.str();
      info.javaVersion = javaVersionOfOpenJ9(info.build);
    }
    if (tag == "2CIUSERARG") {
      options_.emplace_back(text.split(" 0x").first);
      if (info.commandLine.empty() && text.startswith("-Dsun.java.command="))
        info.commandLine = commandLineOfOpenJ9(options_);
      const VmFlag& flag = log_.flags.emplace_back(flagOfOption(text.split(" 0x").first, "option"));
      if (flag.name == "-Xgcpolicy") info.collector = flag.value.unredacted();
      if (flag.name == "-Xmx") info.maxHeapBytes = parseByteSize(flag.value.unredacted());
    }
    // "06:00:17:892038532 GMT j9mm.69 -   Concurrent kickoff"
    if (tag == "3STHSTTYPE" || tag == "3XEHSTTYPE") history_.push_back(text);
  }

  /// "java/lang/Object@0xFFF9C1D0".
  Monitor& lockOf(Text object) {
    const Address address = numberAfter(object, "@").value_or(0);
    log_.lockClasses[address] = sourceNameOfClass(object.split('@').first);
    Monitor& lock = log_.locks[address];
    lock.object = address;
    return lock;
  }

  void startThread(Text text) {
    const Text rest = text.substr(text.rfind('"') + 1);
    const Address address = numberAfter(rest, "J9VMThread:").value_or(0);
    if (isCurrent_ && current_ == 0) current_ = address;
    // The current thread stands twice in older releases.
    if (address != 0 && log_.frames.contains(address)) {
      thread_ = nullptr;
      return;
    }
    const Text state = between(rest, "state:", ",");
    thread_ = &(address == 0 ? log_.ownThreads : log_.threads)
                   .emplace_back(Thread{
                       .name = address == 0 ? "<anonymous>" : text.slice(1, text.rfind('"')).str(),
                       .state = state == "B"                    ? ThreadState::blocked
                                : state == "CW" || state == "P" ? ThreadState::waiting
                                                                : ThreadState::runnable,
                       .priority = static_cast<int>(numberAfter(rest, "prio=").value_or(0)),
                       .address = address,
                       .object = numberAfter(rest, "java/lang/Thread:").value_or(0),
                       .kind = address == 0                          ? ThreadKind::foreign
                               : text.contains("Compilation Thread") ? ThreadKind::compiler
                                                                     : ThreadKind::java,
                       .hasIdentity = false});
    // Older releases do not give these bits, and then a wait with a timeout reads as one with none.
    constexpr uint64_t kTimedStates = 0x8 | 0x40 | 0x100;  // Sleeping, waiting and parked.
    if (thread_->state == ThreadState::waiting &&
        (numberAfter(rest, "rawStateValue:").value_or(0) & kTimedStates) != 0)
      thread_->state = ThreadState::timedWaiting;
    log_.frames[address];
  }

  // "Blocked on: java/lang/Object@0x1 Owned by: "a" (J9VMThread:0x2, java/lang/Thread:0x3)".
  void readWait(Text text) {
    if (!text.contains('@')) return;
    Monitor& lock = lockOf(between(text, " on: ", " "));
    thread_->waitObject = lock.object;
    thread_->waitKind = text.startswith("Blocked")  ? WaitKind::monitorEnter
                        : text.startswith("Parked") ? WaitKind::parked
                                                    : WaitKind::objectWait;
    (thread_->waitKind == WaitKind::objectWait ? lock.waiting : lock.blocked)
        .push_back(thread_->object);
    if (thread_->waitKind == WaitKind::parked) lock.kind = "synchronizer";
    if (const auto owner = numberAfter(text.rsplit('(').second, "java/lang/Thread:"))
      lock.owner = *owner;
    if (text.contains("Initializing thread: \""))
      initializers_[thread_->address] = between(text, "Initializing thread: \"").rtrim('"');
  }

  // "at java/io/File.list(File.java:12(Compiled Code))".
  void readFrame(Text text) {
    Frame& frame =
        log_.frames[thread_->address].emplace_back(frameOfMethod(between(text, "at ", "(")));
    const Text place = between(text, "(");
    if (place.startswith("Native Method")) frame.type = FrameType::native;
    if (place.contains("Compiled Code")) frame.type = FrameType::compiled;
    if (place.startswith("Bytecode PC"))
      frame.bci = static_cast<int>(numberAfter(place, ":").value_or(0));
    if (frame.type == FrameType::native || frame.bci) return;
    frame.file = place.take_front(place.find_first_of(":()")).str();
    if (const auto line = numberAfter(place, ":")) frame.line = static_cast<int>(*line);
  }

  void readThreadLine(Text tag, Text text) {
    if (tag == "1XMCURTHDINFO" || tag == "1XMTHDINFO") isCurrent_ = tag == "1XMCURTHDINFO";
    if (tag == "3XMTHREADINFO") startThread(text);
    if (thread_ == nullptr) return;
    if (tag == "3XMTHREADINFO1") thread_->nativeId = numberAfter(text, "ID:").value_or(0);
    if (tag == "3XMTHREADBLOCK") readWait(text);
    if (tag == "4XESTACKTRACE") readFrame(text);
    if (tag == "3XMJAVALTHREAD") {
      thread_->javaId = static_cast<int64_t>(numberAfter(text, "getId:").value_or(0));
      thread_->daemon = text.contains("isDaemon:true");
      thread_->hasIdentity = true;
    }
    if (tag == "5XESTACKTRACE" && text.contains("entered lock: ") &&
        !log_.frames[thread_->address].empty()) {
      Monitor& lock = lockOf(between(text, "entered lock: ", ","));
      lock.owner = thread_->object;
      lock.entries = std::max(lock.entries, numberAfter(text, "entry count:").value_or(1));
      log_.frames[thread_->address].back().lockedObjects.push_back(lock.object);
    }
    if (tag == "4XENATIVESTACK") {  // "name+0x33 (0x7F37CF593757 [libj9prt29.so+0x34757])", or only
                                    // the address.
      const size_t open = text.rfind("(0x");
      NativeFrame frame =
          text.contains('[')
              ? nativeFrameOf(dump_, text.rsplit('[').second.rtrim("])"), text.take_front(open))
              : NativeFrame();
      frame.pc =
          numberAfter("(" + text.substr(open == Text::npos ? 0 : open + 1).str(), "(").value_or(0);
      log_.nativeFrames[thread_->nativeId].push_back(std::move(frame));
    }
  }

  void linkThreads() {
    for (Thread& thread : log_.threads) {
      dump_.threads.push_back({thread.nativeId});
      if (thread.address == current_) log_.cause.nativeThreadId = thread.nativeId;
      if (!initializers_.contains(thread.address)) continue;
      const std::string name = initializers_[thread.address].str();
      if (std::ranges::count(log_.threads, name, &Thread::name) != 1) continue;
      thread.awaitedClass = "a class";
      thread.initializer = std::ranges::find(log_.threads, name, &Thread::name)->address;
    }
    for (auto& [address, lock] : log_.locks)
      if (lock.kind.empty()) lock.kind = "monitor";
  }

  // They have only the time of day in GMT, so they are counted back from the dump's.
  void readHistory() {
    constexpr double kDaySeconds = 86'400;
    const std::optional<double> uptime = log_.surroundings.uptimeSeconds;
    for (auto text = history_.rbegin(); text != history_.rend(); ++text) {
      const auto time = secondsInDay(text->split(' ').first);
      const double age =
          time && dumpedAt_ ? std::fmod(*dumpedAt_ + 1 + kDaySeconds - *time, kDaySeconds) - 1 : 0;
      if (time && dumpedAt_ && uptime)
        log_.events.push_back({between(*text, "GMT ", ".").str(), std::max(*uptime - age, 0.0), 0,
                               between(*text, " - ").trim().str()});
    }
  }

  std::optional<uint64_t> crashValue(std::string_view name) const {
    const auto found = crashValues_.find(name);
    return found == crashValues_.end() ? std::nullopt : parseHex(found->second);
  }

  /// The frames above the error's are those of writing this log.
  void startAtError(const Fault& fault) {
    std::vector<NativeFrame>& frames = log_.nativeFrames[log_.cause.nativeThreadId];
    const Address pc = fault.registers ? fault.registers->pc : 0;
    frames.erase(frames.begin(), std::ranges::find(frames, pc, &NativeFrame::pc));
    if (frames.empty()) frames.push_back({.pc = pc});
    const Text path = crashValues_["module"];
    if (const auto base = crashValue("module_base_address")) {
      frames.front() = nativeFrameOf(
          dump_, path.substr(path.find_last_of("/\\") + 1).str() + "+" + hex(pc - *base),
          crashValues_["symbol"]);
      frames.front().pc = pc;
      frames.front().symbolOffset = pc - crashValue("symbol_address").value_or(pc);
      dump_.modules.push_back({{*base, pc + 1}, path.str()});
    }
  }

  void readCause() {
    DumpCause& cause = log_.cause;
    const Text event = between(event_, "Event \"", "\"");
    if (between(event_, "Detail \"", "\"") == "java/lang/OutOfMemoryError") {
      cause.kind = DumpCause::Kind::outOfMemory;
      cause.message = between(between(event_, "OutOfMemoryError\""), "\"").rsplit('"').first.str();
    } else if (event == "traceassert") {
      cause = {DumpCause::Kind::crash,
               DumpText::plain("an assertion in the VM failed"),
               cause.nativeThreadId,
               {},
               CrashKind::fatalError};
    } else if (event == "abort") {
      constexpr int kAbort = 6;
      cause = {DumpCause::Kind::crash,
               {},
               cause.nativeThreadId,
               linuxFault(kAbort, std::nullopt, std::nullopt)};
    } else if (event == "gpf") {
      cause.kind = DumpCause::Kind::crash;
      const auto address = crashValue("inaccessibleaddress");
      if (const auto signal = crashValue("signal_number"))
        cause.fault = linuxFault(static_cast<int>(*signal),
                                 static_cast<int>(crashValue("signal_code").value_or(0)), address);
      if (const auto code = crashValue("exceptioncode")) {
        const std::vector<uint64_t> parameters{
            0, crashValue("inaccessiblereadaddress")
                   .value_or(crashValue("inaccessiblewriteaddress").value_or(address.value_or(0)))};
        cause.fault = windowsFault(static_cast<uint32_t>(*code), parameters);
      }
      if (!cause.fault) return;
      cause.fault->threadId = cause.nativeThreadId;
      cause.fault->registers =
          readNamedRegisters(dump_.target, [&](std::string_view name) { return crashValue(name); });
      startAtError(*cause.fault);
    }
    if (const Text method = crashValues_["compiling method"]; method.contains('(')) {
      const Frame frame = frameOfMethod(method.split('(').first);
      log_.compiling = {frame.className,
                        frame.method,
                        method.substr(method.find('(')).str(),
                        {},
                        "-Xjit:exclude={" + method.str() + "}"};
    }
  }

  Dump& dump_;
  Log& log_;
  Text event_;
  std::map<std::string, Text, std::less<>> crashValues_;
  std::map<Address, Text> initializers_;
  std::vector<Text> history_;
  std::vector<std::string_view> options_;
  std::optional<uint64_t> nanosAtDump_;
  std::optional<double> dumpedAt_;
  Thread* thread_ = nullptr;
  Address current_ = 0;
  bool isCurrent_ = false;
};

}  // namespace

void readJavacore(Dump& dump, Log& log) { JavacoreReader(dump, log).read(); }

}  // namespace jddr::crashlog
