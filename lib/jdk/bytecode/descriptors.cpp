#include <algorithm>

#include "jdk/bytecode/reference_flow.h"

namespace jddr::bytecode {

std::string argumentTypes(std::string_view descriptor) {
  std::string types;
  for (size_t at = 1; at < descriptor.size() && descriptor[at] != ')'; ++at) {
    const bool isArray = descriptor[at] == '[';
    at = descriptor.find_first_not_of('[', at);
    if (at == std::string_view::npos) break;
    types += isArray || descriptor[at] == 'L' ? 'A' : descriptor[at];
    if (descriptor[at] == 'L') at = std::min(descriptor.find(';', at), descriptor.size());
  }
  return types;
}

SlotMap mapArguments(std::string_view descriptor, bool hasReceiver) {
  SlotMap slots(hasReceiver ? 1 : 0, true);
  for (const char type : argumentTypes(descriptor)) pushType(slots, type);
  return slots;
}

void pushType(SlotMap& slots, char type) {
  if (type == 'V') return;
  slots.push_back(type == 'A' || type == 'L' || type == '[');
  if (type == 'J' || type == 'D') slots.push_back(false);
}

}  // namespace jddr::bytecode
