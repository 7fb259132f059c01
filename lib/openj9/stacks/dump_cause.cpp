#include <map>
#include <sstream>

#include "base/text.h"
#include "dump/faults.h"
#include "dump/registers.h"
#include "jdk/library.h"
#include "native/unwinder.h"
#include "openj9/activity/trace.h"
#include "openj9/stacks/threads.h"
#include "openj9/vm.h"
#include "structures/openj9/stacks.h"

namespace jddr::openj9::stacks {
namespace {

constexpr int kLinuxSigabrt = 6;

J9RASPointer rasOf(const Jvm& jvm) { return J9RASPointer::cast(javaVm(jvm).j9ras()); }

/// The hexadecimal values of a gpInfo, by their names in lower case.
class CrashValues {
 public:
  explicit CrashValues(std::string_view text) {
    std::istringstream words{std::string(text)};
    for (std::string word; words >> word;) {
      const size_t equals = word.find('=');
      if (equals == std::string::npos) continue;
      if (const auto value = parseHex(std::string_view(word).substr(equals + 1)))
        values_.emplace(toLower(word.substr(0, equals)), *value);
    }
  }

  std::optional<uint64_t> first(std::initializer_list<std::string_view> names) const {
    for (const std::string_view name : names)
      if (const auto found = values_.find(name); found != values_.end()) return found->second;
    return std::nullopt;
  }

  /// By its name in the CPU's manual, which the port library does not always use.
  std::optional<uint64_t> registerNamed(std::string_view name) const {
    if (name == "pc" || name == "pswa") return first({"pc", "nip", "psw"});
    if (name == "lr") return first({"lr", "link"});
    if (name.starts_with('r')) return first({name, "gp" + std::string(name)});
    if (name.starts_with('x')) return first({name, "r" + std::string(name.substr(1))});
    return first({name});
  }

 private:
  std::map<std::string, uint64_t, std::less<>> values_;
};

/// On Linux the VM forks, and the dump's only thread is the child, on a copy of its parent's stack.
NativeThread dumpingThread(const Dump& dump, uint64_t threadId) {
  const auto thread = dump.threads.size() == 1
                          ? dump.threads.begin()
                          : std::ranges::find(dump.threads, threadId, &NativeThread::id);
  return {threadId, thread == dump.threads.end() ? std::nullopt : thread->registers,
          thread == dump.threads.end() ? 0 : thread->blockedSignals};
}

AddressRange liveStackOf(const Dump& dump, const NativeThread& thread) {
  const Address sp = thread.registers.value_or(Registers()).sp;
  const Segment* segment = findByAddress(dump.segments, sp);
  if (segment == nullptr) return {};
  return {alignUp(sp, dump.target.pointerSize), segment->range.start + segment->saved.size()};
}

/// The VM's handler for it keeps no record, but still runs on top of the kernel's. The abort may be
/// a handler's, for an earlier signal: a library's, or the VM's own on a thread that it does not
/// know.
Fault abortOn(const AddressSpace& memory, uint64_t threadId) {
  const NativeThread thread = dumpingThread(memory.dump(), threadId);
  const std::vector<Fault> handled = findSignalFrames(memory, thread);
  Fault fault = linuxFault(kLinuxSigabrt, std::nullopt, std::nullopt);
  if (!handled.empty()) fault.registers = handled.front().registers;
  for (const Fault& each : handled)
    if (isFaultSignal(each.signal)) fault = each;
  fault.threadId = threadId;
  return fault;
}

/// The compiler raises SIGTRAP for its failed assertions.
void readCompilerTrap(const Jvm& jvm, const Fault& fault, DumpCause& cause) {
  if (fault.signal != "SIGTRAP" || fault.code != "SI_TKILL") return;
  const auto thread = std::ranges::find(jvm.threads().all(), fault.threadId, &Thread::nativeId);
  if (thread == jvm.threads().all().end() || thread->kind != ThreadKind::compiler) return;
  cause.crashKind = CrashKind::fatalError;
  cause.message = DumpText::plain("an assertion in the JIT compiler failed");
}

bool isDumpContext(const Jvm& jvm, const J9RASdumpContextPointer& context, uint64_t threadId) {
  if (context.javaVM().address() != jvm.anchor()) return false;
  const UDATA event = context.eventFlags();
  if (!std::has_single_bit(event.bits()) || event > DumpEvents::J9RAS_DUMP_ON_ANY(jvm.context()))
    return false;
  const auto thread = std::ranges::find(jvm.threads().all(), threadId, &Thread::nativeId);
  return context.onThread().address() ==
         (thread == jvm.threads().all().end() ? 0 : thread->address);
}

/// Nothing global says which event triggered a dump. The J9RASdumpContext that does is a local of
/// triggerDumpAgents(), so the live part of the dumping thread's stack is searched for it. It must
/// hold this VM's address, this thread's, and exactly one valid event bit, each at its described
/// offset. Other data would have to match two whole pointers, and the innermost match is taken.
std::optional<J9RASdumpContextPointer> findDumpContext(const Jvm& jvm, uint64_t threadId) {
  const Dump& dump = jvm.memory().dump();
  const AddressRange stack = liveStackOf(dump, dumpingThread(dump, threadId));
  J9RASdumpContextPointer context(jvm.context(), stack.start);
  for (; context.add(1).address() <= stack.end;
       context = context.addOffset(jvm.context().wordSize()))
    if (isDumpContext(jvm, context, threadId)) return context;
  return std::nullopt;
}

void readDumpEvent(const Jvm& jvm, const J9RASdumpContextPointer& context, DumpCause& cause) {
  const UDATA event = context.eventFlags();
  const J9RASdumpEventDataPointer data = context.eventData();
  if (event == DumpEvents::J9RAS_DUMP_ON_ABORT_SIGNAL(jvm.context())) {
    cause.fault = abortOn(jvm.memory(), cause.nativeThreadId);
    if (cause.fault->registers) jvm.context().noteRecognised(kSignalFrameRecognised);
  } else if (event == DumpEvents::J9RAS_DUMP_ON_TRACE_ASSERT(jvm.context())) {
    cause.kind = DumpCause::Kind::crash;
    cause.crashKind = CrashKind::fatalError;
    cause.message = DumpText::plain("an assertion in the VM failed");
    activity::readFailedAssertion(jvm, context.onThread().address(), cause);
  } else if (event.anyBitsIn(DumpEvents::J9RAS_DUMP_ON_EXCEPTION_SYSTHROW(jvm.context()) |
                             DumpEvents::J9RAS_DUMP_ON_EXCEPTION_THROW(jvm.context()) |
                             DumpEvents::J9RAS_DUMP_ON_EXCEPTION_CATCH(jvm.context()) |
                             DumpEvents::J9RAS_DUMP_ON_EXCEPTION_DESCRIBE(jvm.context()))) {
    if (data.exceptionRef().isNull()) return;
    const ObjectReader reader(jvm);
    const Address thrown = jvm.objects().decodeHandle(data.exceptionRef().at(0).address());
    readThrownCause(reader, reader.at(thrown), cause);
  }
}

}  // namespace

std::optional<CrashRecord> readCrashRecord(const Jvm& jvm) {
  const J9RASCrashInfoPointer info = rasOf(jvm).crashInfo();
  if (info.isNull()) return std::nullopt;
  return CrashRecord{info.failingThread().address(), info.failingThreadID().value(), info.gpInfo()};
}

Fault faultOf(const Dump& dump, const CrashRecord& record) {
  const CrashValues values(record.text);
  const std::optional<Address> address = values.first({"inaccessibleaddress", "dar"});
  Fault fault = dump.fault.value_or(Fault());  // Windows has no signals, and no fork to mislead.
  if (const auto signal = values.first({"signal_number"})) {
    fault = linuxFault(static_cast<int>(*signal),
                       static_cast<int>(values.first({"signal_code"}).value_or(0)), address);
  }
  fault.threadId = record.nativeThreadId;
  fault.registers = readNamedRegisters(
      dump.target, [&](std::string_view name) { return values.registerNamed(name); });
  return fault;
}

uint64_t dumpingThreadId(const Jvm& jvm) { return rasOf(jvm).tid().value(); }

DumpCause readDumpCause(const Jvm& jvm, Diagnostics& diagnostics) {
  const Dump& dump = jvm.memory().dump();
  DumpCause cause;
  cause.nativeThreadId = dumpingThreadId(jvm);
  if (const std::optional<CrashRecord> record = readCrashRecord(jvm)) {
    cause.fault = faultOf(dump, *record);
    readCompilerTrap(jvm, *cause.fault, cause);
  } else if (cause.nativeThreadId == 0) {
    cause.fault = dump.fault;  // The VM's handler did not run, so this one is real.
  } else if (const auto context = findDumpContext(jvm, cause.nativeThreadId)) {
    jvm.context().noteRecognised("the dump's event, on the stack of the thread that wrote it");
    diagnostics.attempt("the event that triggered the dump",
                        [&] { readDumpEvent(jvm, *context, cause); });
  } else {
    diagnostics.add("the VM wrote this dump itself, but its record of the reason was not found");
  }
  if (cause.fault) {
    cause.kind = DumpCause::Kind::crash;
    cause.nativeThreadId = cause.fault->threadId;
  }
  return cause;
}

}  // namespace jddr::openj9::stacks
