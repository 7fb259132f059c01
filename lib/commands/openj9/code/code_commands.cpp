#include "commands/openj9/code/code_commands.h"

#include <fmt/format.h>

#include "commands/inspect/structure_names.h"
#include "commands/openj9/code/views.h"
#include "commands/require_openj9.h"

namespace jddr {

Commands openj9CodeCommands() {
  Commands all;
  for (const Commands& part : {ddr::threadViews(), ddr::stackViews(), ddr::monitorViews(),
                               ddr::methodViews(), ddr::compiledCodeViews()})
    all.insert(all.end(), part.begin(), part.end());
  return all;
}

namespace ddr {

const openj9::stacks::J9Threads& threadsOf(const Invocation& invocation) {
  return openj9::stacks::J9Threads::of(requireOpenJ9(invocation));
}

Address addressIn(const Invocation& invocation, const std::string& text) {
  Invocation part = invocation;
  part.arguments = Arguments({{"ADDRESS", {text}}});
  return part.address("ADDRESS");
}

std::string commandFor(const Invocation& invocation, std::string_view command, Address address) {
  return fmt::format("!{} {}", command, paddedAddress(invocation.jvm().context(), address));
}

}  // namespace ddr
}  // namespace jddr
