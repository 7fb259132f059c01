#include "base/text.h"
#include "jdk/collections.h"
#include "jdk/library.h"
#include "jdk/summary.h"

namespace jddr {

std::map<std::string, DumpText> systemPropertiesOf(const Jvm& jvm, Diagnostics& diagnostics) {
  const ObjectReader reader(jvm);
  const auto holder = reader.getStatic(JavaField{"java.lang.System", "props", "systemProperties"});
  findJdkClass(jvm.classes(), "java.util.Properties");  // Or it would read as an empty Hashtable.
  const auto table = holder && holder->address() != 0
                         ? readCollection(reader, reader.at(holder->address()))
                         : std::nullopt;
  if (!table) checkCollectionClasses(jvm.classes());
  if (!table) throw Unanswerable("the VM had not yet set its system properties; see 'flags'");

  const Summarizer summarize(jvm);
  // A program may put objects other than strings there.
  const auto textAt = [&](Address address) {
    const Object object = reader.at(address);
    if (auto text = summarize.textOf(object)) return text->unredacted();
    const std::string summary = summarize({.bits = address}).unredacted();
    return summary.empty() ? object.klass->name : summary;
  };
  std::map<std::string, DumpText> properties;
  for (const Collection::Entry& entry : table->entries)
    diagnostics.attempt("a property",
                        [&] { properties.emplace(textAt(entry.key), textAt(entry.value)); });
  return properties;
}

void describeVmByProperties(const Jvm& jvm, VmInfo& info) {
  std::map<std::string, DumpText> properties;
  try {
    Diagnostics reportedByProperties;
    properties = systemPropertiesOf(jvm, reportedByProperties);
  } catch (const CorruptData&) {
    return;
  } catch (const Unanswerable&) {
    return;
  }
  const auto value = [&](const char* name) { return properties[name].unredacted(); };
  if (info.javaVersion.empty()) info.javaVersion = value("java.version");
  if (info.build.empty() && !value("java.vm.name").empty())
    info.build = value("java.vm.name") + " " + value("java.vm.version");
  info.commandLine = properties["sun.java.command"];
  const std::string system = toLower(value("os.name")), cpu = value("os.arch");
  info.operatingSystem = system == "mac os x" ? "macos" : system.substr(0, system.find(' '));
  info.architecture = cpu == "amd64" ? "x86_64" : cpu == "x86" ? "i386" : cpu;
  const std::string order = value("sun.cpu.endian");
  if (order == "little" || order == "big") info.byteOrder = order;
}

}  // namespace jddr
