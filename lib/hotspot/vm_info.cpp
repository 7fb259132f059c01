#include <cctype>

#include "hotspot/flags.h"
#include "hotspot/gc/collector.h"
#include "hotspot/parts.h"
#include "structures/hotspot/code_cache.h"
#include "structures/hotspot/vm.h"

namespace jddr::hotspot {
namespace {

std::string_view javaVersionOf(const Context& context) {
  std::string_view version = VmVersionPointer::_s_vm_release(context);
  if (!VmVersionPointer::_vm_security_versionEA(context)) {
    // The release of 8 is HotSpot's own, 25.x. Java's is in "... JRE (1.8.0_452-b09), built ...".
    const std::string_view build = VmVersionPointer::_s_internal_vm_info_string(context);
    if (const size_t start = build.find("(1."); start != std::string_view::npos)
      version = build.substr(start + 1);
  }
  // java.version keeps a pre-release word, as in "-ea", but no build number: "+10", or "-b09" in 8.
  version = version.substr(0, version.find_first_of("+)"));
  const size_t dash = version.find('-');
  if (dash == std::string_view::npos) return version;
  const bool isBuild = version.find_first_of("0123456789", dash) == dash + 2;
  return version.substr(0, isBuild ? dash : version.find('-', dash + 1));
}

/// The launcher's own arguments are gone; these are the options as the VM got them.
std::string optionsOf(const Context& context) {
  constexpr uint32_t kMaxArguments = 100'000;
  const uint32_t count = ArgumentsPointer::_num_jvm_args(context).as<uint32_t>();
  const auto arguments = ArgumentsPointer::_jvm_args_array(context);
  if (count > kMaxArguments || (count == 0) != arguments.isNull())
    throw CorruptData(arguments.address(), "its count of options is impossible");
  std::string line;
  for (uint32_t index = 0; index < count; ++index)
    line.append(" ").append(context.memory().readCString(arguments.at(index).address()));
  return line;
}

void readCommandLine(const Context& context, VmInfo& info) {
  const std::string options = optionsOf(context);
  const std::string command(ArgumentsPointer::_java_command(context));
  if (command.empty() && isEmbedded(context.memory())) {
    info.commandLine = context.memory().dump().commandLine;
    info.embeddedOptions = options.substr(options.empty() ? 0 : 1);
  } else {
    info.commandLine = "java" + options + (command.empty() ? "" : " ") + command;
  }
}

bool isGenerationalMode(const Jvm& jvm, Collector collector) {
  if (collector == Collector::zgc) return isGenerationalZ(jvm.context());
  if (collector != Collector::shenandoah) return false;
  const Address mode = flagValue(jvm.context(), "ShenandoahGCMode").value_or(0);
  return mode != 0 && jvm.memory().readCString(mode) == "generational";
}

}  // namespace

// With no interpreter either, so that one damaged pointer does not look like an early start.
bool hasMadeHeap(const Context& context) {
  return !CollectedHeapPointer::instance(context).isNull() ||
         !execution::AbstractInterpreterPointer::_code(context).isNull();
}

VmInfo readVmInfo(const Jvm& jvm, Diagnostics& damage) {
  const Context& context = jvm.context();
  VmInfo info;
  info.compressedReferences = context.objectReferences.bytes < context.wordSize();
  damage.attempt("the VM's version", [&] {
    info.javaVersion = javaVersionOf(context);
    info.build = VmVersionPointer::_s_internal_vm_info_string(context);
    if (info.javaVersion.empty() || info.build.empty()) throw CorruptData(0, "it is blank");
    if (std::isdigit(static_cast<unsigned char>(info.javaVersion[0])) == 0 ||
        info.build.find(info.javaVersion) == std::string::npos)
      throw CorruptData(0, "it is not the one in the description of its build");
  });
  if (!context.lostItsVariables)
    damage.attempt("the command line", [&] { readCommandLine(context, info); });
  damage.attempt("the collector", [&] {
    info.starting = !hasMadeHeap(context);
    const Collector collector = collectorOf(context);
    info.collector = nameOf(collector);
    if (!context.lostItsVariables && isGenerationalMode(jvm, collector))
      info.collectorMode = "generational";
    info.maxHeapBytes = flagValue(context, "MaxHeapSize");
    if (const auto soft =
            context.lostItsVariables ? std::nullopt : flagValue(context, "SoftMaxHeapSize");
        soft != info.maxHeapBytes)
      info.softMaxHeapBytes = soft;
    info.collecting = !info.starting && isInCollectionPause(context);
  });
  return info;
}

}  // namespace jddr::hotspot
