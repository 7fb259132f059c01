#include "commands/inspect/structure_names.h"

#include <fmt/format.h>

#include "base/text.h"
#include "commands/lookup.h"

namespace jddr {
namespace {

constexpr size_t kMaxTypeNameBytes = 256;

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
      jvm.kind() == VmKind::openj9 && structureCalled(jvm.context(), spelling) == &structure;
  return "!" + (asDdr ? spelling : std::string(structure.name));
}

}  // namespace

const Structure* structureCalled(const Context& context, std::string_view name) {
  if (const Structure* exact = context.structures().find(name)) return exact;
  const std::string inBlob = fmt::to_string(fmt::join(splitAt('$', name), "__"));
  for (const Structure& structure : context.structures().all())
    if (equalsIgnoringCase(structure.name, inBlob)) return &structure;
  return nullptr;
}

const Structure& runtimeStructure(const Context& context, const Structure& declared,
                                  Address address) {
  const StructureTable& table = context.structures();
  const StructureField* typeId = table.findField(declared, "_typeId");
  if (typeId == nullptr || address == 0) return declared;
  const Bytes text = context.memory().bytesFrom(
      context.memory().tryReadWord(address + typeId->offset).value_or(0));
  std::string_view name(reinterpret_cast<const char*>(text.data()),
                        std::min(text.size(), kMaxTypeNameBytes));
  name = name.substr(0, name.find('\0'));  // Some compilers give "MM_Heap::MM_Heap".
  const Structure* named = table.find(name.substr(0, name.find("::")));
  return named != nullptr && std::ranges::count(table.lineage(*named), &declared) != 0 ? *named
                                                                                       : declared;
}

Words structureNames(const Jvm& jvm) {
  Words names;
  for (const Structure& structure : jvm.context().structures().all())
    names.emplace_back(structure.name);
  return names;
}

Words structureCommands(const Jvm& jvm) {
  Words commands = structureNames(jvm);
  for (std::string& name : commands)
    name = "!" + (jvm.kind() == VmKind::openj9 ? ddrSpellingOf(name) : name);
  return commands;
}

bool isObjectType(std::string_view type) {
  return type == "J9Object" || type == "J9IndexableObject" || type == "oopDesc";
}

std::string paddedAddress(const Context& context, Address address) {
  return fmt::format("0x{:0{}X}", address, context.wordSize() * 2);
}

std::string commandShowing(const Jvm& jvm, std::string_view type, Address address) {
  const Context& context = jvm.context();
  const std::string where = paddedAddress(context, address);
  if (isObjectType(type)) return (jvm.kind() == VmKind::openj9 ? "!j9object " : "object ") + where;
  const Structure* declared = context.structures().find(type);
  if (declared == nullptr || context.structures().classify(type).kind != FieldType::Kind::embedded)
    return "!j9x " + where;
  const Structure& structure = runtimeStructure(context, *declared, address);
  const std::string name = bangName(jvm, structure);
  const auto call = findCall({name});
  if (call && call->command->name == kStructureCommand && name.find(' ') == std::string::npos)
    return name + " " + where;
  return fmt::format("struct \"{}\" {}", structure.name, where);
}

std::string commandShowingClass(const Jvm& jvm, const Class& klass) {
  const std::string_view hotspotType = klass.isArray() ? "ArrayKlass" : "InstanceKlass";
  return commandShowing(jvm, jvm.kind() == VmKind::openj9 ? "J9Class" : hotspotType, klass.address);
}

}  // namespace jddr
