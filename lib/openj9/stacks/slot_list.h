#pragma once

#include "openj9/stacks/stack.h"

namespace jddr::openj9::stacks {

/// Gathers the slots of one frame.
class SlotList {
 public:
  SlotList(const Jvm& jvm, AddressRange stack, std::vector<FrameSlot>& slots)
      : jvm_(jvm), stack_(stack), slots_(slots) {}

  const Jvm& jvm() const { return jvm_; }

  /// The word at `address`.
  FrameSlot& add(std::string role, Address address, bool isReference);
  FrameSlot& addValue(std::string role, Address address, uint64_t value, bool isReference);
  /// "`role` 0" at `first`, and the rest below it.
  void addDescending(std::string_view role, Address first, const code::SlotMap& map,
                     const std::vector<std::string>& names = {});
  /// A word that no map describes, taken for a reference if an object starts there.
  FrameSlot& addUnmapped(std::string role, Address address, uint64_t value);
  /// Throws CorruptData unless the stack has that many slots.
  size_t checkedCount(Scalar slots) const;

 private:
  bool isObject(Address address) const;

  const Jvm& jvm_;
  AddressRange stack_;
  std::vector<FrameSlot>& slots_;
};

/// "local 3".
std::string numberedRole(std::string_view role, size_t number);

}  // namespace jddr::openj9::stacks
