#include <fmt/format.h>

#include <array>

#include "base/text.h"
#include "report/views/views.h"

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

std::string_view byteOrderOf(const Dump& dump) {
  return dump.target.byteOrder == std::endian::little ? "little" : "big";
}

std::string describeDumpFile(const Dump& dump) {
  constexpr std::array kNames = {"ELF core", "minidump",        "hs_err file",
                                 "javacore", "HPROF heap dump", "portable heap dump"};
  std::string text =
      (dump.stacksOnly ? "small " : "") + std::string(kNames.at(static_cast<size_t>(dump.format)));
  if (!dump.writer.empty()) text += fmt::format(" ({})", dump.writer);
  text += ", " + humanBytes(dump.fileBytes);
  if (!dump.container.empty()) text += ", unpacked from " + dump.container;
  return dump.truncated ? text + ", truncated" : text;
}

Value dumpValue(const Canvas& out, const Dump& dump, const VmInfo& vm) {
  constexpr std::array kFormats = {"elf", "minidump", "hs_err", "javacore", "hprof", "phd"};
  Value signal;
  if (const auto& fault = dump.fault) {
    signal =
        Value::Record{{"name", fault->signal},
                      {"code", Value::textOrNull(fault->code)},
                      {"address", fault->address ? Value(Value::Hex{*fault->address}) : Value()},
                      {"thread_id", fault->threadId}};
  }
  const auto module = [](const Module& each) {
    return Value::Record{{"name", each.name()}, {"base", Value::Hex{each.range.start}}};
  };
  const auto ofProcess = [&](Value value, const std::string& inHeapDump = {}) {
    return dump.isHeapDump() ? Value::textOrNull(inHeapDump) : std::move(value);
  };
  return Value::Record{{"format", kFormats.at(static_cast<size_t>(dump.format))},
                       {"architecture", ofProcess(architectureLabel(dump.target), vm.architecture)},
                       {"byte_order", ofProcess(byteOrderOf(dump), vm.byteOrder)},
                       {"operating_system", ofProcess(dump.operatingSystem, vm.operatingSystem)},
                       {"writer", Value::textOrNull(dump.writer)},
                       {"container", Value::textOrNull(dump.container)},
                       {"bytes", dump.fileBytes},
                       {"truncated", dump.truncated},
                       {"stacks_only", dump.stacksOnly},
                       {"process_id", dump.processId == 0 ? Value() : Value(dump.processId)},
                       {"command_line", Value::textOrNull(out.shown(dump.commandLine))},
                       {"native_threads", ofProcess(dump.threads.size())},
                       {"signal", signal},
                       {"modules", ofProcess(Value::listOf(dump.modules, module))}};
}

Value vmValue(const Canvas& out, const answers::Info& info) {
  if (info.traits == nullptr) return {};
  const VmInfo& vm = info.vm;
  const Surroundings& around = info.surroundings;
  return Value::Record{
      {"kind", info.traits->key},
      {"java_version", info.layout ? Value::textOrNull(vm.javaVersion) : Value(vm.javaVersion)},
      {"release", Value::textOrNull(vm.release)},
      {"build", Value::textOrNull(vm.build)},
      {"gc", info.layout ? Value::textOrNull(vm.collector) : Value(vm.collector)},
      {"gc_mode", Value::textOrNull(vm.collectorMode)},
      {"collecting", vm.collecting},
      {"pointer_size", info.dump.target.pointerSize},
      {"compressed_refs", vm.compressedReferences},
      {"max_heap_bytes", vm.maxHeapBytes},
      {"soft_max_heap_bytes", vm.softMaxHeapBytes},
      {"command_line", Value::textOrNull(out.shown(vm.commandLine))},
      {"embedded_options", vm.embeddedOptions ? Value(out.shown(*vm.embeddedOptions)) : Value()},
      {"starting", vm.starting},
      {"uptime_seconds", around.uptimeSeconds},
      {"uptime_is_lower_bound", around.uptimeSeconds && around.uptimeIsLeast},
      {"processors", around.processors},
      {"usable_processors", around.usableProcessors},
      {"machine_memory_bytes", around.memoryBytes},
      {"usable_memory_bytes", around.usableMemoryBytes},
      {"in_container", around.inContainer}};
}

void addSurroundings(const Surroundings& around, std::vector<InfoFact>& facts) {
  if (around.uptimeSeconds)
    facts.push_back({"Uptime", fmt::format("{}{:.1f} s", around.uptimeIsLeast ? "at least " : "",
                                           *around.uptimeSeconds)});
  if (around.processors)
    facts.push_back(
        {"Processors",
         withCommas(*around.processors) +
             (around.usableProcessors && around.usableProcessors != around.processors
                  ? fmt::format(", of which the VM may use {}", *around.usableProcessors)
                  : "")});
  if (around.memoryBytes)
    facts.push_back(
        {"Memory", humanBytes(*around.memoryBytes) +
                       (around.usableMemoryBytes && around.usableMemoryBytes != around.memoryBytes
                            ? ", of which the VM may use " + humanBytes(*around.usableMemoryBytes)
                            : "")});
  if (around.inContainer)
    facts.push_back({"Container", *around.inContainer ? "yes, by the VM's own test" : "no"});
}

std::vector<InfoFact> factsOfHeapDump(const Canvas& out, const answers::Info& info,
                                      const VmLayout& layout) {
  const VmInfo& vm = info.vm;
  std::vector<InfoFact> facts{
      {"Dump", describeDumpFile(info.dump), true},
      {"Machine", vm.architecture.empty() ? "" : vm.operatingSystem + " " + vm.architecture, true},
      {"VM",
       std::string(info.traits->name) + (vm.javaVersion.empty() ? "" : ", Java " + vm.javaVersion),
       true},
      {"Build", vm.build},
      {"Collector", vm.collector, true},
      {"Sizes", fmt::format("references={},header={},array-header={},alignment={}, from {}",
                            layout.references.bytes, layout.objectHeaderBytes,
                            layout.arrayHeaderBytes, layout.alignment, layout.origin)},
      {"Command line", out.shown(vm.commandLine), true}};
  std::erase_if(facts, [](const InfoFact& fact) { return fact.text.empty(); });
  return facts;
}

}  // namespace

std::vector<InfoFact> factsOf(const Canvas& out, const answers::Info& info) {
  if (info.layout) return factsOfHeapDump(out, info, *info.layout);
  const Dump& dump = info.dump;
  const VmInfo& vm = info.vm;
  std::vector<InfoFact> facts{
      {"Dump", describeDumpFile(dump), true},
      {"Machine",
       fmt::format("{} {}, {}-bit, {}-endian", dump.operatingSystem, architectureLabel(dump.target),
                   8 * dump.target.pointerSize, byteOrderOf(dump)),
       true},
      {"Process",
       fmt::format("{}{}, {}", dump.processId == 0 ? "" : fmt::format("pid {}, ", dump.processId),
                   countOf(dump.threads.size(), "native thread"),
                   countOf(dump.modules.size(), "module"))}};
  // Not a main fact: the file's own signal misleads.
  if (dump.fault)
    facts.push_back({"Signal", fmt::format("{} in thread {}", describeFault(*dump.fault),
                                           dump.fault->threadId)});
  if (info.traits == nullptr) {
    facts.push_back({"VM", info.isVmUnreadable ? "cannot be read" : "none found", true});
    if (!dump.commandLine.empty())
      facts.push_back({"Command line", out.shown(dump.commandLine), true});
    return facts;
  }
  facts.push_back(
      {"VM",
       fmt::format("{}{}, Java {}{}", info.traits->name, vm.release.empty() ? "" : " " + vm.release,
                   vm.javaVersion, vm.starting ? ", still starting" : ""),
       true});
  if (!vm.build.empty()) facts.push_back({"Build", vm.build});
  facts.push_back({"Collector",
                   vm.collector + (vm.collectorMode.empty() ? "" : " (" + vm.collectorMode + ")") +
                       (vm.collecting ? "; a collection was running" : ""),
                   true});
  facts.push_back({"References", vm.compressedReferences ? "compressed" : "full width"});
  if (vm.maxHeapBytes) facts.push_back({"Maximum heap", humanBytes(*vm.maxHeapBytes)});
  if (vm.softMaxHeapBytes && vm.softMaxHeapBytes != vm.maxHeapBytes)
    facts.push_back({"Soft maximum", humanBytes(*vm.softMaxHeapBytes)});
  facts.push_back({"Command line", vm.commandLine.empty() ? "-" : out.shown(vm.commandLine), true});
  if (vm.embeddedOptions)
    facts.push_back(
        {"Embedded",
         "through JNI, with " +
             (vm.embeddedOptions->empty() ? "no options" : out.shown(*vm.embeddedOptions)),
         true});
  addSurroundings(info.surroundings, facts);
  return facts;
}

void draw(const Canvas& out, const answers::Info& info) {
  const DumpHealth& health = info.health;
  const auto ability = [](const Ability& each) {
    return Table::Row{each.commands, each.status, Value::textOrNull(each.reason)};
  };
  const Table abilities = Table::of({"commands", "status", "reason"}, health.abilities, ability);
  out->setAll({{"dump", dumpValue(out, info.dump, info.vm)}, {"vm", vmValue(out, info)}});
  out->set("health", Value::Record{{"heap_bytes", health.heapBytes},
                                   {"heap_missing_bytes", health.missingHeapBytes},
                                   {"abilities", abilities.toValue()},
                                   {"recognised", Value::listOf(info.recognised)}});
  for (const InfoFact& fact : factsOf(out, info)) out->fact(fact.label, fact.text);
  if (health.heapBytes)
    out->fact("Heap in use",
              fmt::format("{}, {}", humanBytes(*health.heapBytes),
                          health.missingHeapBytes > 0
                              ? humanBytes(*health.missingHeapBytes) + " of it missing"
                              : "all in the dump"));
  out->line();
  out->show(abilities);
  if (info.recognised.empty()) return;
  out->line();
  out->line("Recognised by their contents, as the VM does not describe them", Style::heading);
  for (const std::string& each : info.recognised) out->line("  " + each);
}

}  // namespace jddr
