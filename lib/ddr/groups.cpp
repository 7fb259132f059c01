#include "ddr/groups.h"

#include "ddr/openj9/views.h"

namespace jddr {
namespace {

/// A command that does not say what it needs gets `need`.
Commands joined(Evidence need, const std::vector<Commands>& parts) {
  Commands all;
  for (const Commands& part : parts) all.insert(all.end(), part.begin(), part.end());
  for (Command& each : all)
    if (each.needs.empty()) each.needs = {need};
  return all;
}

Commands spellings() {
  Commands all = joined(Evidence::rawMemory,
                        {jdmpviewForwardingCommands(), ddrForwardingCommands(),
                         processViewCommands(), classViewCommands(), objectViewCommands()});
  // jdmpview's own commands, then DDR's.
  std::ranges::sort(all, {}, [](const Command& each) {
    return std::pair(each.name.starts_with('!'), each.name);
  });
  return all;
}

}  // namespace

const std::vector<CommandGroup>& ddrCommandGroups() {
  using enum Evidence;
  static const std::vector<CommandGroup> groups = {
      {"Raw memory and VM structures",
       joined(rawMemory, {joined(vmStructures, {nativeMemoryCommands(), structureViewCommands()}),
                          searchCommands(), memoryViewCommands()})},
      {"OpenJ9's collector and classes",
       joined(vmStructures, {{markmapCommand()}, vmTableCommands(), vmContainerCommands()})},
      {"OpenJ9's stacks and code",
       joined(vmStructures, {ddr::threadViews(), ddr::stackViews(), ddr::monitorViews(),
                             ddr::methodViews(), ddr::compiledCodeViews()})},
      {"jdmpview's and DDR's spellings", spellings()}};
  return groups;
}

std::vector<std::string> ddrSpellings() {
  std::vector<std::string> names = spellingsIn(ddrCommandGroups());
  std::erase(names, kStructureCommand);
  return names;
}

Value classNameAt(const Jvm& jvm, Address address) {
  try {
    return jvm.objects().objectAt(address).klass->name;
  } catch (const CorruptData&) {
    return {};
  }
}

const Jvm& requireOpenJ9(const Invocation& invocation) {
  if (isOpenJ9(invocation.jvm())) return invocation.jvm();
  throw Unanswerable("this command reads OpenJ9's structures, and the dump holds HotSpot");
}

}  // namespace jddr
