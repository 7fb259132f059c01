#include "ddr/openj9/views.h"

#include <fmt/format.h>

#include "commands/inspect/expression.h"
#include "ddr/inspect/structure_names.h"

namespace jddr::ddr {

const openj9::stacks::J9Threads& threadsOf(const Invocation& invocation) {
  return openj9::stacks::J9Threads::of(requireOpenJ9(invocation));
}

Address addressIn(const Invocation& invocation, const std::string& text) {
  return evaluate(invocation.session, text).value;
}

std::string commandFor(const Invocation& invocation, std::string_view command, Address address) {
  return fmt::format("!{} {}", command, paddedAddress(invocation.jvm().context(), address));
}

}  // namespace jddr::ddr
