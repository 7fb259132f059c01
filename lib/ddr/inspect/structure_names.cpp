#include <fmt/format.h>

#include "base/text.h"
#include "ddr/groups.h"
#include "ddr/inspect/field_text.h"
#include "ddr/jdmpview/missing_commands.h"

namespace jddr {
namespace {

// The blob names a nested type Outer__Inner, and DDR's users know it as outer$inner.
std::string ddrSpellingOf(std::string_view name) {
  std::string spelling = toLower(name);
  for (size_t scope = 1; (scope = spelling.find("__", scope)) != std::string::npos;)
    spelling.replace(scope, 2, "$");
  return spelling;
}

// HotSpot has names that differ only in case.
std::string bangName(const Jvm& jvm, const Structure& structure) {
  const std::string spelling = ddrSpellingOf(structure.name);
  const bool asDdr =
      jvm.traits().usesDdrSpelling && structureCalled(jvm.context(), spelling) == &structure;
  return "!" + (asDdr ? spelling : std::string(structure.name));
}

}  // namespace

Words structureCommands(const Jvm& jvm) {
  Words commands = structureNames(jvm);
  for (std::string& name : commands)
    name = "!" + (jvm.traits().usesDdrSpelling ? ddrSpellingOf(name) : name);
  return commands;
}

std::string paddedAddress(const Context& context, Address address) {
  return fmt::format("0x{:0{}X}", address, context.wordSize() * 2);
}

std::string commandShowing(const Jvm& jvm, std::string_view type, Address address) {
  const Context& context = jvm.context();
  const std::string where = paddedAddress(context, address);
  if (isObjectType(type)) return (jvm.traits().usesDdrSpelling ? "!j9object " : "object ") + where;
  const Structure* declared = context.structures().find(type);
  if (declared == nullptr || context.structures().classify(type).kind != FieldType::Kind::embedded)
    return "!j9x " + where;
  const Structure& structure = runtimeStructure(context, *declared, address);
  const std::string name = bangName(jvm, structure);
  static const Words commands = ddrSpellings();
  const auto isIt = [&](const std::string& command) { return equalsIgnoringCase(command, name); };
  if (std::ranges::none_of(commands, isIt) && !explainMissingCommand(name) &&
      name.find(' ') == std::string::npos)
    return name + " " + where;
  return fmt::format("struct \"{}\" {}", structure.name, where);
}

std::string commandShowingClass(const Jvm& jvm, const Class& klass) {
  const VmTraits& vm = jvm.traits();
  return commandShowing(jvm, klass.isArray() ? vm.arrayClassType : vm.classType, klass.address);
}

}  // namespace jddr
