#include "structures/openj9/settings.h"

#include <fmt/format.h>

#include <array>

#include "jvm/launcher.h"
#include "openj9/containers/containers.h"
#include "openj9/gc/collector.h"
#include "openj9/parts.h"

namespace jddr::openj9 {
namespace {

settings::J9JavaVMPointer settingsOf(const Jvm& jvm) { return {jvm.context(), jvm.anchor()}; }

std::vector<std::string_view> readOptions(const Jvm& jvm) {
  const settings::JavaVMInitArgsPointer arguments = settingsOf(jvm).vmArgsArray().actualVMArgs();
  std::vector<std::string_view> options;
  for (unsigned index = 0; index < arguments.nOptions().as<uint16_t>(); ++index)
    options.push_back(arguments.options().at(index).optionString());
  return options;
}

/// What the user typed, which OpenJ9's launcher leaves in the environment.
std::optional<std::string_view> launcherCommandLine(const Jvm& jvm) {
  constexpr unsigned kMaxVariables = 1 << 16;
  // On Windows the field points to a block of text instead.
  if (jvm.memory().dump().format != DumpFormat::elf) return std::nullopt;
  try {
    const auto ras = settings::J9RASPointer::cast(settingsOf(jvm).j9ras());
    const auto variables = PointerTo<PointerPointer>::cast(ras.environment()).at(0);
    for (unsigned index = 0; index < kMaxVariables && !variables.at(index).isNull(); ++index) {
      const std::string_view text = jvm.memory().readCString(variables.at(index).address());
      for (const std::string_view name : {"OPENJ9_JAVA_COMMAND_LINE=", "IBM_JAVA_COMMAND_LINE="})
        if (text.starts_with(name)) return text.substr(name.size());
    }
  } catch (const CorruptData&) {  // NOLINT(bugprone-empty-catch): the options will do instead.
  }
  return std::nullopt;
}

/// "JRE 21 Linux amd64-64 (build 21.0.11+7)" gives "21.0.11". Early in its start the VM knows only
/// the first number.
std::string versionIn(std::string_view serviceLevel) {
  constexpr std::string_view kDigits = "0123456789";
  const size_t build = serviceLevel.find("(build ");
  const size_t first = serviceLevel.find_first_of(kDigits, build == std::string::npos ? 0 : build);
  if (first == std::string::npos) return {};
  return std::string(
      serviceLevel.substr(first, serviceLevel.find_first_not_of("0123456789._", first) - first));
}

/// The VM's own copy of java.vm.version names it, unless IBM or a developer built this one.
std::string releaseOf(const Jvm& jvm) {
  std::string release;
  if (const auto properties = settingsOf(jvm).systemProperties())
    forEachInPool(*properties, [&](VoidPointer element) {
      const auto property = settings::J9VMSystemPropertyPointer::cast(element);
      if (property.name() == "java.vm.version") release = releaseOfOpenJ9(property.value());
    });
  return release;
}

void readCollector(const Jvm& jvm, VmInfo& info) {
  const gc::MM_GCExtensionsPointer extensions = gc::extensionsOf(jvm);
  info.collector = gc::nameOf(gc::policyOf(jvm));
  if (gc::hasNursery(jvm) && extensions.concurrentScavenger().value_or(false))
    info.collectorMode = "concurrent scavenge";
  info.maxHeapBytes = extensions.memoryMax().value();
  if (extensions.softMx() != 0) info.softMaxHeapBytes = extensions.softMx().value();
  info.collecting = gc::isCollecting(jvm);
}

VmFlag flagOf(std::string_view option) {
  for (const std::string_view sized :
       {"-Xmx", "-Xms", "-Xmnx", "-Xmns", "-Xmn", "-Xsoftmx", "-Xss"})
    if (option.starts_with(sized) && option.find_first_of("0123456789") == sized.size())
      return {std::string(sized), std::string(option.substr(sized.size()))};
  if (option.starts_with("-XX:+") || option.starts_with("-XX:-"))
    return {"-XX:" + std::string(option.substr(5)), option[4] == '+' ? "true" : "false"};
  const bool hasEquals = option.starts_with("-XX:") || !option.starts_with("-X");
  const size_t separator = option.find_first_of(hasEquals ? "=" : ":=");
  if (separator == std::string::npos) return {std::string(option)};
  return {std::string(option.substr(0, separator)), std::string(option.substr(separator + 1))};
}

void addCollectorSettings(const Jvm& jvm, std::vector<VmFlag>& flags) {
  constexpr std::array kSettings = {"memoryMax",       "initialMemorySize",
                                    "softMx",          "minNewSpaceSize",
                                    "maxNewSpaceSize", "regionSize",
                                    "gcThreadCount",   "tlhMinimumSize",
                                    "tlhMaximumSize",  "scavengerEnabled",
                                    "concurrentMark",  "concurrentScavenger",
                                    "largeObjectArea", "isVirtualLargeObjectHeapEnabled"};
  const StructureTable& table = jvm.context().structures();
  const Address extensions = gc::extensionsOf(jvm).address();
  const Structure* structure = table.find("MM_GCExtensions");
  for (const char* name : kSettings) {
    const StructureField* field =
        structure == nullptr ? nullptr : table.findField(*structure, name);
    if (field == nullptr) continue;
    const FieldType type = table.classify(field->type);
    const uint64_t value =
        readField(jvm.context(), extensions, *field, type, jvm.context().wordSize());
    flags.push_back(
        {name,
         type.kind == FieldType::Kind::boolean ? fmt::to_string(value != 0) : fmt::to_string(value),
         "in effect"});
  }
}

}  // namespace

VmInfo readVmInfo(const Jvm& jvm, Diagnostics& damage) {
  VmInfo info{.compressedReferences =
                  jvm.context().objectReferences.bytes < jvm.context().wordSize()};
  damage.attempt("cannot read the VM's version", [&] {
    info.build = settingsOf(jvm).j9ras().serviceLevel();
    info.javaVersion = versionIn(info.build);
    info.release = releaseOf(jvm);
  });
  damage.attempt("cannot read the VM's options", [&] {
    const auto typed = launcherCommandLine(jvm);
    info.commandLine = typed ? std::string(*typed) : commandLineOfOpenJ9(readOptions(jvm));
    if (!isEmbedded(jvm.memory())) return;
    info.embeddedOptions = fmt::to_string(fmt::join(readOptions(jvm), " "));
    if (!typed) info.commandLine = jvm.memory().dump().commandLine;
  });
  try {
    damage.attempt("the size of references", [&] {
      const auto compresses = gc::vmOf(jvm).omrVM()._compressObjectReferences();
      if (compresses && (*compresses != 0) != info.compressedReferences)
        throw CorruptData(jvm.anchor(), "the VM and its collector disagree on it");
    });
    damage.attempt("cannot read the collector's settings", [&] { readCollector(jvm, info); });
  } catch (const Unanswerable& cause) {
    damage.add(cause.what());
  }
  return info;
}

std::vector<VmFlag> readFlags(const Jvm& jvm, Diagnostics& damage) {
  std::vector<VmFlag> flags;
  damage.attempt("cannot read the VM's options", [&] {
    const auto typed = launcherCommandLine(jvm);
    const std::string words = fmt::format("{} ", typed.value_or(""));
    for (const std::string_view option : readOptions(jvm)) {
      flags.push_back(flagOf(option));
      const bool wasTyped = words.find(fmt::format(" {} ", option)) != std::string::npos;
      flags.back().origin = !typed ? "option" : wasTyped ? "command line" : "implied";
    }
  });
  damage.attempt("cannot read the collector's settings", [&] { addCollectorSettings(jvm, flags); });
  return flags;
}

}  // namespace jddr::openj9
