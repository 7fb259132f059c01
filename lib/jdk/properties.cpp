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

}  // namespace jddr
