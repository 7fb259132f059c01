#include <fmt/format.h>

#include "base/text.h"
#include "commands/inspect/expression.h"

namespace jddr {

const Structure* structureCalled(const Context& context, std::string_view name) {
  if (const Structure* exact = context.structures().find(name)) return exact;
  const std::string inBlob = fmt::to_string(fmt::join(splitAt('$', name), "__"));
  for (const Structure& structure : context.structures().all())
    if (equalsIgnoringCase(structure.name, inBlob)) return &structure;
  return nullptr;
}

const Structure& runtimeStructure(const Context& context, const Structure& declared,
                                  Address address) {
  constexpr size_t kMaxTypeNameBytes = 256;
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

bool isObjectType(std::string_view type) {
  return type == "J9Object" || type == "J9IndexableObject" || type == "oopDesc";
}

}  // namespace jddr
