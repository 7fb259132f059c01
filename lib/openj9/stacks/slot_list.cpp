#include "openj9/stacks/frame_slots.h"

namespace jddr::openj9::stacks {

FrameSlot& SlotList::add(std::string role, Address address, bool isReference) {
  return addValue(std::move(role), address, jvm_.memory().readWord(address), isReference);
}

FrameSlot& SlotList::addValue(std::string role, Address address, uint64_t value, bool isReference) {
  FrameSlot slot;
  slot.role = std::move(role);
  slot.address = address;
  // The compiler may have put an object in a frame. Its fields are listed with that frame.
  slot.isReference = isReference && !stack_.contains(value);
  slot.value = slot.isReference ? jvm_.objects().decodeHandle(value) : value;
  return slots_.emplace_back(std::move(slot));
}

void SlotList::addDescending(std::string_view role, Address first, const code::SlotMap& map,
                             const std::vector<std::string>& names) {
  for (size_t index = 0; index < map.size(); ++index) {
    FrameSlot& slot =
        add(numberedRole(role, index), first - index * jvm_.context().wordSize(), map[index]);
    if (index < names.size()) slot.name = names[index];
  }
}

FrameSlot& SlotList::addUnmapped(std::string role, Address address, uint64_t value) {
  FrameSlot& slot = addValue(std::move(role), address, value, isObject(value));
  slot.guessed = slot.isReference;
  return slot;
}

bool SlotList::isObject(Address address) const {
  if (address % jvm_.objects().layout().alignment != 0) return false;
  if (findByAddress(jvm_.heap().regions(), address) == nullptr) return false;
  return Diagnostics().attempt("", [&] { jvm_.objects().objectAt(address); });
}

size_t SlotList::checkedCount(Scalar slots) const {
  if (slots.bits() > stack_.size() / jvm_.context().wordSize())
    throw CorruptData(stack_.start, "a frame claims more slots than its stack has");
  return slots.bits();
}

std::string numberedRole(std::string_view role, size_t number) {
  return std::string(role) + " " + std::to_string(number);
}

}  // namespace jddr::openj9::stacks
