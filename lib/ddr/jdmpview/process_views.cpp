#include <fmt/chrono.h>
#include <fmt/format.h>

#include "analysis/answers/inquiry.h"
#include "analysis/threads/thread_set.h"
#include "base/text.h"
#include "ddr/groups.h"
#include "ddr/inspect/field_text.h"
#include "memory/address_space.h"
#include "openj9/containers/containers.h"
#include "structures/openj9/ras.h"

namespace jddr {
namespace {

namespace ras = openj9::ras;

constexpr size_t kMaxEnvironmentVariables = 100'000;
// Marks a J9RASdumpFunctions as the start of a queue (runtime/rasdump/rasdump_internal.h).
constexpr uint32_t kDumpQueueKey = 0xFACADEDA;

ras::J9JavaVMPointer servicedVm(const Jvm& jvm) { return {jvm.context(), jvm.anchor()}; }

/// Where the C library keeps its pointer to the environment.
Address locateEnviron(const Jvm& jvm) {
  if (isOpenJ9(jvm)) return servicedVm(jvm).j9ras().environment().address();
  // An executable that names it has the copy that is in use.
  for (const Module& module : jvm.memory().modules())
    if (module.name() == "java" || module.name().starts_with("libc.") ||
        module.name().starts_with("libc-") || module.name().starts_with("ld-musl"))
      if (const auto found = findExport(jvm.memory(), module, "environ");
          found && jvm.memory().readWord(*found) != 0)
        return *found;
  throw Unanswerable("no C library in the dump exports it");
}

void showEnvironment(const Invocation& call) {
  const AddressSpace& memory = call.session.memory();
  Value::List variables;
  call.report.line("Environment variables:", Style::heading);
  attemptPart(call.work.diagnostics, "the environment", [&] {
    for (Address slot = memory.readWord(locateEnviron(call.jvm())); memory.readWord(slot) != 0;
         slot += memory.target().pointerSize) {
      if (variables.size() == kMaxEnvironmentVariables) throw CorruptData(slot, "it has no end");
      const std::string whole(memory.readCString(memory.readWord(slot)));
      const std::string variable =
          call.canvas().shown({whole, whole.substr(0, whole.find('=')) + "=(redacted)"});
      call.report.line("  " + variable);
      variables.emplace_back(variable);
    }
  });
  call.report.set("environment", std::move(variables));
}

void runInfoProcess(Invocation& call) {
  const Dump& dump = call.session.dump();
  const Jvm& jvm = call.jvm();
  // OpenJ9 dumps from a child, whose one thread is not among the VM's.
  std::vector<uint64_t> ids;
  for (const NativeThread& thread : dump.threads) ids.push_back(thread.id);
  if (isOpenJ9(jvm) && ids.size() == 1) {
    ids.clear();
    for (const Thread& thread : jvm.threads().all()) ids.push_back(thread.nativeId);
  }
  const uint64_t processId = isOpenJ9(jvm) ? servicedVm(jvm).j9ras().pid().value() : dump.processId;
  const std::string commandLine = call.canvas().shown(jvm.info().commandLine);
  call.report.fact("Process ID", std::to_string(processId));
  call.report.fact("Native thread IDs", fmt::to_string(fmt::join(ids, " ")));
  call.report.fact("Command line", commandLine);
  call.report.set("process_id", processId);
  call.report.set("native_thread_ids", Value::listOf(ids));
  call.report.set("command_line", commandLine);
  showEnvironment(call);
}

Value timeOfMilliseconds(std::optional<I64> milliseconds) {
  constexpr int64_t kYear10000 = 253'402'300'800'000;
  if (!milliseconds || *milliseconds <= 0 || *milliseconds >= kYear10000) return {};
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(milliseconds->value() / 1000),
                     milliseconds->value() % 1000);
}

void runInfoSystem(Invocation& call) {
  const Jvm& jvm = call.jvm();
  Value::Record facts{{"operating_system", call.session.dump().operatingSystem},
                      {"java_version", jvm.info().javaVersion},
                      {"build", jvm.info().build}};
  if (isOpenJ9(jvm)) {
    const ras::J9RASPointer record = servicedVm(jvm).j9ras();
    const auto text = [&](U8Pointer characters) {
      return jvm.memory().readCString(characters.address());
    };
    facts.insert(
        facts.end(),
        {{"os_level", fmt::format("{} {}", text(record.osname()), text(record.osversion()))},
         {"host_name", call.canvas().shown(std::string(text(record.hostname())))},
         {"cpus", record.cpus().value()},
         {"physical_memory", Value::Size{record.physicalBytes().value()}},
         {"start_time", timeOfMilliseconds(record.startTimeMillis())},
         {"dump_time", timeOfMilliseconds(record.dumpTimeMillis())}});
  }
  call.report.facts("system", facts);
}

void runCoreInfo(Invocation& call) {
  runInfoSystem(call);
  runInfoProcess(call);
}

void runFindVm(Invocation& call) {
  const Jvm& jvm = requireOpenJ9(call);
  call.report.line(commandShowing(jvm, "J9JavaVM", jvm.anchor()));
  call.report.set("address", Value::Hex{jvm.anchor()});
}

void runContext(Invocation& call) {
  if (call.arguments.count("ID").value_or(0) != 0)
    throw UsageError("the only context is 0; 'open FILE' changes to another dump");
  const Jvm& jvm = call.jvm();
  const std::string vm = isOpenJ9(jvm) ? commandShowing(jvm, "J9JavaVM", jvm.anchor()) : "HotSpot";
  call.report.print("*0 : {} : Java {} : {}", call.session.dump().path, jvm.info().javaVersion, vm);
  call.report.set("path", call.session.dump().path);
}

void runBuildFlags(Invocation& call) {
  const Structure* flags = requireOpenJ9(call).context().structures().find("J9BuildFlags");
  if (flags == nullptr)
    throw Unanswerable("this needs J9BuildFlags, which the dumped VM does not describe");
  std::string pattern = toLower(call.text("NAME"));
  std::erase(pattern, '.');  // DDR takes a regular expression, nearly always as ".*gc.*".
  Value::Record values;
  for (const StructureConstant& flag : flags->constants) {
    if (!matchesWildcard("*" + pattern + "*", toLower(flag.name))) continue;
    call.report.print("{} = {}", flag.name, flag.value != 0);
    values.emplace_back(flag.name, flag.value != 0);
  }
  call.report.set("build_flags", std::move(values));
}

/// -Xdump's own words for the bits of a mask, where they are not just the constant's.
std::string xdumpWords(const Context& context, std::string_view prefix, UDATA mask) {
  static const std::map<std::string, std::string, std::less<>> kWords = {
      {"gp_fault", "gpf"},
      {"user_signal", "user"},
      {"user2_signal", "user2"},
      {"abort_signal", "abort"},
      {"vm_startup", "vmstart"},
      {"vm_shutdown", "vmstop"},
      {"class_load", "load"},
      {"class_unload", "unload"},
      {"exception_throw", "throw"},
      {"exception_catch", "catch"},
      {"exception_systhrow", "systhrow"},
      {"exception_describe", "uncaught"},
      {"thread_start", "thrstart"},
      {"thread_blocked", "blocked"},
      {"thread_end", "thrstop"},
      {"global_gc", "fullgc"},
      {"slow_exclusive_enter", "slow"},
      {"object_allocation", "allocation"},
      {"trace_assert", "traceassert"},
      {"corrupt_cache", "corruptcache"},
      {"excessive_gc", "excessivegc"},
      {"multiple_heaps", "multiple"},
      {"exclusive_vm_access", "exclusive"},
      {"compact_heap", "compact"},
      {"prepare_heap_for_walk", "prepwalk"},
      {"suspend_other_dumps", "serial"},
      {"attach_thread", "attach"},
      {"preempt_threads", "preempt"}};
  Words words = flagNames(context, prefix, mask.value());
  for (std::string& word : words) {
    if (word.starts_with(prefix)) word = toLower(word.substr(prefix.size()));
    if (const auto known = kWords.find(word); known != kWords.end()) word = known->second;
  }
  return fmt::to_string(fmt::join(words, "+"));
}

Value showDumpAgent(const Invocation& call, const Unwinder& unwinder,
                    ras::J9RASdumpAgentPointer agent) {
  const Context& context = agent.context();
  const auto given = [&](std::string_view text) {
    return Value::textOrNull(call.canvas().shown(std::string(text)));
  };
  const std::string function = unwinder.describe(agent.dumpFn().address()).symbol;
  const Value::Record record{
      {"function", function.empty() ? hex(agent.dumpFn().address()) : function},
      {"events", xdumpWords(context, "J9RAS_DUMP_ON_", agent.eventMask())},
      {"filter", given(agent.detailFilter())},
      {"msg_filter", given(agent.subFilter().value_or(""))},
      {"label", given(agent.labelTemplate())},
      {"range", fmt::format("{}..{}", agent.startOnCount().value(), agent.stopOnCount().value())},
      {"priority", agent.priority().value()},
      {"request", xdumpWords(context, "J9RAS_DUMP_DO_", agent.requestMask())},
      {"opts", given(agent.dumpOptions())},
      {"count", agent.count().value()}};
  call.report.line("-Xdump:", Style::heading);
  for (const auto& [key, value] : record)
    if (!value.isNull()) call.report.print("    {}={}", key, value.toText());
  return record;
}

void runShowDumpAgents(Invocation& call) {
  const ras::J9RASdumpQueuePointer queue = servicedVm(requireOpenJ9(call)).j9rasDumpFunctions();
  const Unwinder& unwinder = unwinderOf(call);
  Value::List agents;
  if (static_cast<uint32_t>(queue.facade().reserved().address()) == kDumpQueueKey) {
    call.work.diagnostics.attempt("the dump agents", [&] {
      openj9::forEachLinked(queue.agents(), &ras::J9RASdumpAgentPointer::nextPtr, [&](auto agent) {
        agents.push_back(showDumpAgent(call, unwinder, agent));
      });
    });
  }
  if (agents.empty()) call.report.line("No dump agent is registered");
  call.report.set("agents", std::move(agents));
}

}  // namespace

Commands processViewCommands() {
  return {
      newCommand("info proc", "Show the process's threads, command line and environment", {},
                 "info proc", runInfoProcess, {}, {"info process"}),
      newCommand("info system", "Show the machine and the VM's version", {}, "info system",
                 runInfoSystem, {}, {"info sys"}),
      newCommand("!coreinfo", "As 'info system' and 'info proc'", {}, "!coreinfo", runCoreInfo),
      newCommand("!findvm", "Give the address of the J9JavaVM", {}, "!findvm", runFindVm),
      newCommand("!context", "Show the dump and its VM", {{"ID", "", "Always 0"}}, "!context",
                 runContext, {}, {"context"}),
      newCommand("!buildflags", "List the flags that OpenJ9 was built with",
                 {{"NAME", "", "Only those with this in their name"}}, "!buildflags gc",
                 runBuildFlags),
      newCommand("!showdumpagents", "List the -Xdump agents that were in force", {},
                 "!showdumpagents", runShowDumpAgents),
  };
}

}  // namespace jddr
