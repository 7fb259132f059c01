#include "commands/dumps/info.h"

#include <fmt/format.h>

#include "base/text.h"
#include "commands/dumps/health.h"

namespace jddr {
namespace {

std::string_view architectureLabel(const Target& target) {
  switch (target.architecture) {
    case Architecture::x86: return "i386";
    case Architecture::x86_64: return "x86_64";
    case Architecture::arm: return "arm";
    case Architecture::aarch64: return "aarch64";
    case Architecture::ppc64: return target.byteOrder == std::endian::little ? "ppc64le" : "ppc64";
    case Architecture::s390x: return target.pointerSize == 8 ? "s390x" : "s390";
    case Architecture::riscv64: return "riscv64";
    case Architecture::unknown: break;
  }
  return "unknown";
}

Value sizeOrNull(std::optional<uint64_t> bytes) {
  return bytes ? Value(Value::Size{*bytes}) : Value();
}

Value commandLineUnlessRedacted(const Invocation& invocation, std::string_view commandLine) {
  return invocation.redact && !commandLine.empty() ? Value("(redacted)")
                                                   : Value::textOrNull(commandLine);
}

std::string describeDumpFile(const Dump& dump) {
  std::string text = dump.format == DumpFormat::elf ? "ELF core"
                     : dump.stacksOnly              ? "small minidump"
                                                    : "minidump";
  if (!dump.writer.empty()) text += fmt::format(" ({})", dump.writer);
  text += ", " + humanBytes(dump.fileBytes);
  if (!dump.container.empty()) text += ", unpacked from " + dump.container;
  return dump.truncated ? text + ", truncated" : text;
}

std::string describeRecordedFault(const Fault& fault) {
  return fault.signal + (fault.code.empty() ? "" : " (" + fault.code + ")") +
         (fault.address ? " at " + hex(*fault.address) : "") +
         fmt::format(" in thread {}", fault.threadId);
}

Value recordedFaultValue(const std::optional<Fault>& fault) {
  if (!fault) return {};
  return Value::Record{{"name", fault->signal},
                       {"code", Value::textOrNull(fault->code)},
                       {"address", fault->address ? Value(Value::Hex{*fault->address}) : Value()},
                       {"thread_id", fault->threadId}};
}

void reportDumpFile(Invocation& invocation) {
  const Dump& dump = invocation.session.dump();
  const std::vector<Module> modules = modulesFromFiles(invocation.session.memory());
  const std::string_view byteOrder =
      dump.target.byteOrder == std::endian::little ? "little" : "big";
  Report& report = invocation.report;
  report.set(
      "dump",
      Value::Record{
          {"format", dump.format == DumpFormat::elf ? "elf" : "minidump"},
          {"architecture", architectureLabel(dump.target)},
          {"byte_order", byteOrder},
          {"operating_system", dump.operatingSystem},
          {"writer", Value::textOrNull(dump.writer)},
          {"container", Value::textOrNull(dump.container)},
          {"bytes", dump.fileBytes},
          {"truncated", dump.truncated},
          {"stacks_only", dump.stacksOnly},
          {"process_id", dump.processId == 0 ? Value() : Value(dump.processId)},
          {"command_line", commandLineUnlessRedacted(invocation, dump.commandLine)},
          {"native_threads", dump.threads.size()},
          {"signal", recordedFaultValue(dump.fault)},
          {"modules", Value::listOf(modules, [](const Module& each) {
             return Value::Record{{"name", each.name()}, {"base", Value::Hex{each.range.start}}};
           })}});
  report.fact("Dump", describeDumpFile(dump));
  report.fact("Machine",
              fmt::format("{} {}, {}-bit, {}-endian", dump.operatingSystem,
                          architectureLabel(dump.target), 8 * dump.target.pointerSize, byteOrder));
  report.fact(
      "Process",
      fmt::format("{}{}, {}", dump.processId == 0 ? "" : fmt::format("pid {}, ", dump.processId),
                  countOf(dump.threads.size(), "native thread"),
                  countOf(modules.size(), "module")));
  if (dump.fault) report.fact("Signal", describeRecordedFault(*dump.fault));
}

void reportVm(Invocation& invocation, const Jvm& jvm, const VmInfo& vm) {
  const bool openj9 = jvm.kind() == VmKind::openj9;
  const Value commandLine = commandLineUnlessRedacted(invocation, vm.commandLine);
  Report& report = invocation.report;
  report.set("vm", Value::Record{{"kind", openj9 ? "openj9" : "hotspot"},
                                 {"java_version", vm.javaVersion},
                                 {"build", Value::textOrNull(vm.build)},
                                 {"gc", vm.collector},
                                 {"gc_mode", Value::textOrNull(vm.collectorMode)},
                                 {"collecting", vm.collecting},
                                 {"pointer_size", jvm.memory().target().pointerSize},
                                 {"compressed_refs", vm.compressedReferences},
                                 {"max_heap_bytes", sizeOrNull(vm.maxHeapBytes)},
                                 {"soft_max_heap_bytes", sizeOrNull(vm.softMaxHeapBytes)},
                                 {"command_line", commandLine}});
  report.fact("VM", fmt::format("{}, Java {}", openj9 ? "OpenJ9" : "HotSpot", vm.javaVersion));
  if (!vm.build.empty()) report.fact("Build", vm.build);
  report.fact("Collector", vm.collector +
                               (vm.collectorMode.empty() ? "" : " (" + vm.collectorMode + ")") +
                               (vm.collecting ? "; a collection was running" : ""));
  report.fact("References", vm.compressedReferences ? "compressed" : "full width");
  if (vm.maxHeapBytes) report.fact("Maximum heap", sizeOrNull(vm.maxHeapBytes));
  if (vm.softMaxHeapBytes && vm.softMaxHeapBytes != vm.maxHeapBytes)
    report.fact("Soft maximum", sizeOrNull(vm.softMaxHeapBytes));
  report.fact("Command line", commandLine);
}

void reportAbsentVm(Invocation& invocation, bool unreadable) {
  invocation.report.set("vm", nullptr);
  invocation.report.fact("VM", unreadable ? "cannot be read" : "none found");
  const std::string& commandLine = invocation.session.dump().commandLine;
  if (!commandLine.empty())
    invocation.report.fact("Command line", commandLineUnlessRedacted(invocation, commandLine));
}

void reportHealth(Report& report, const DumpHealth& health) {
  const Table commands =
      Table::of({"commands", "status", "reason"}, health.abilities, [](const Ability& each) {
        return Table::Row{each.commands, each.status, Value::textOrNull(each.reason)};
      });
  report.set("health", Value::Record{{"heap_bytes", sizeOrNull(health.heapBytes)},
                                     {"heap_missing_bytes", sizeOrNull(health.missingHeapBytes)},
                                     {"abilities", commands.toValue()}});
  if (health.heapBytes)
    report.fact("Heap in use",
                fmt::format("{}, {}", humanBytes(*health.heapBytes),
                            health.missingHeapBytes > 0
                                ? humanBytes(*health.missingHeapBytes) + " of it missing"
                                : "all in the dump"));
  report.line();
  report.show(commands);
}

}  // namespace

std::vector<Module> modulesFromFiles(const AddressSpace& memory) {
  std::vector<Module> modules = memory.modules();
  std::erase_if(modules, [](const Module& each) { return each.path.starts_with("[vdso]"); });
  return modules;
}

void reportInfo(Invocation& invocation) {
  reportDumpFile(invocation);
  const Jvm* jvm = nullptr;
  const VmInfo* vm = nullptr;
  const std::string failure = reasonForFailure([&] {
    jvm = invocation.session.findJvm();
    if (jvm != nullptr) vm = &jvm->info();
  });
  if (!failure.empty()) invocation.work.diagnostics.add("the VM cannot be read: " + failure);
  if (vm != nullptr)
    reportVm(invocation, *jvm, *vm);
  else
    reportAbsentVm(invocation, !failure.empty());
  invocation.session.collectDamage(invocation.work.diagnostics);
  reportHealth(invocation.report, checkDumpHealth(invocation.session.dump(), jvm, !failure.empty(),
                                                  invocation.work.diagnostics));
}

}  // namespace jddr
