#include <bit>

#include "commands/inspect/expression.h"
#include "native/unwinder.h"

namespace jddr {

std::optional<CValue> nativeSymbol(Session& session, std::string_view module,
                                   std::string_view name) {
  const AddressSpace& memory = session.memory();
  const Unwinder unwinder(memory, session.options().debugFolder);
  std::vector<std::string_view> owners;
  AddressRange symbol;
  for (const Module& each : memory.modules()) {
    const auto found =
        each.name().starts_with(module) ? unwinder.findSymbol(each, name) : std::nullopt;
    if (!found) continue;
    owners.push_back(each.name());
    symbol = *found;
  }
  if (owners.empty()) return std::nullopt;
  if (owners.size() > 1)
    throw UsageError("'{}' is in {}; choose one, as {}!{}", name, fmt::join(owners, " and "),
                     owners[0], name);
  // A symbol has a size but no type, so what has a number's size is taken for one.
  if (mayBeExecutable(memory, symbol.start) || !std::has_single_bit(symbol.size()) ||
      symbol.size() > 8)
    return CValue{{FieldType::Kind::pointer, memory.target().pointerSize},
                  symbol.start,
                  symbol.start,
                  symbol.start};
  const auto bytes = static_cast<unsigned>(symbol.size());
  const uint64_t value = memory.readUnsigned(symbol.start, bytes);
  return CValue{{FieldType::Kind::unsignedInteger, bytes}, symbol.start, value, value};
}

}  // namespace jddr
