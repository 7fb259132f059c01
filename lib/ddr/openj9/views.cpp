#include "ddr/openj9/views.h"

#include <fmt/format.h>

#include "commands/inspect/expression.h"
#include "ddr/inspect/field_text.h"

namespace jddr::ddr {

const openj9::stacks::J9Threads& threadsOf(const Invocation& call) {
  return openj9::stacks::J9Threads::of(requireOpenJ9(call));
}

Address addressIn(const Invocation& call, const std::string& text) {
  return evaluate(call.session, text).value;
}

std::string commandFor(const Invocation& call, std::string_view command, Address address) {
  return fmt::format("!{} {}", command, paddedAddress(call.jvm().context(), address));
}

}  // namespace jddr::ddr
