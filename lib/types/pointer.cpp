#include "types/pointer.h"

#include <fmt/format.h>

#include <bit>

#include "base/text.h"

namespace jddr {

std::string RawPointer::hexOfElement(int64_t index, uint64_t elementSize) const {
  const Address element = address_ + static_cast<uint64_t>(index) * elementSize;
  if (elementSize > 8 || !std::has_single_bit(elementSize))
    return fmt::format("{:02X}", fmt::join(memory().bytes(element, elementSize), " "));
  const auto size = static_cast<unsigned>(elementSize);
  return fmt::format("0x{:0{}X}", memory().readUnsigned(element, size), size * 2);
}

std::string RawPointer::commandFor(std::string_view typeName) const {
  return fmt::format("!{} 0x{:0{}X}", toLower(typeName), address_, context_->wordSize() * 2);
}

}  // namespace jddr
