#include "base/text.h"
#include "commands/heap/heap_commands.h"
#include "jdk/properties.h"

namespace jddr {
namespace {

constexpr Parameter kSettingName{"NAME", "", "Only the names that hold this text, in any case"};

bool isAskedFor(const Invocation& invocation, std::string_view name) {
  const std::string part = invocation.arguments.text(kSettingName.name).value_or("");
  return matchesWildcard("*" + toLower(part) + "*", toLower(name));
}

/// A flag's text may be a path or a secret from the command line; a number or a switch is neither.
void redactFlag(VmFlag& flag) {
  const bool isPlain = flag.value.empty() || flag.value == "true" || flag.value == "false" ||
                       parseByteSize(flag.value);
  if (!isPlain && flag.origin != "default") flag.value = "(redacted)";
}

/// What the user set comes first, in the VM's order, as a later option may override an earlier one.
std::pair<int, std::string_view> placeOf(const VmFlag& flag) {
  if (flag.origin == "default") return {2, flag.name};
  if (flag.origin == "ergonomic") return {1, flag.name};
  return {0, ""};
}

void runFlags(Invocation& invocation) {
  std::vector<VmFlag> flags = invocation.jvm().flags(invocation.work.diagnostics);
  std::erase_if(flags, [&](const VmFlag& flag) { return !isAskedFor(invocation, flag.name); });
  if (invocation.redact) std::ranges::for_each(flags, redactFlag);
  std::ranges::stable_sort(flags, {}, placeOf);
  const auto firstDefault = std::ranges::find(flags, "default", &VmFlag::origin);
  const size_t textRows = invocation.arguments.has(kSettingName.name)
                              ? SIZE_MAX
                              : static_cast<size_t>(firstDefault - flags.begin());
  invocation.report.table(
      "flags", invocation.limited(Table::of({"name", "origin", "value"}, std::move(flags),
                                            [](const VmFlag& flag) -> Table::Row {
                                              return {flag.name, flag.origin, flag.value};
                                            }),
                                  textRows));
}

void runProperties(Invocation& invocation) {
  std::vector<Table::Row> rows;
  for (const auto& [name, value] :
       systemPropertiesOf(invocation.jvm(), invocation.work.diagnostics))
    if (isAskedFor(invocation, name))
      rows.push_back({name, invocation.redact ? Value() : Value(value)});
  invocation.report.table("properties",
                          Table::of({"name", "value"}, std::move(rows), std::identity()));
}

}  // namespace

Command flagsCommand() {
  return {"flags",
          "List the VM's options, those that are not the default first",
          {kSettingName, kLimitOption},
          "flags heap",
          runFlags};
}

Command propertiesCommand() {
  return {"properties",
          "List the system properties",
          {kSettingName},
          "properties java.vm",
          runProperties};
}

}  // namespace jddr
