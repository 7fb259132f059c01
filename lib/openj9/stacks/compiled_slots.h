#pragma once

#include "openj9/stacks/slot_list.h"

namespace jddr::openj9::stacks {

/// Reads the slots of a stack's compiled frames, innermost first. A frame's registers were saved
/// by whichever of its callees last needed them, so every frame must be shown to follow().
class CompiledSlots {
 public:
  CompiledSlots(const Jvm& jvm, const code::CodeIndex& code, const Stack& stack)
      : jvm_(jvm), code_(code), stack_(stack) {}

  void read(const StackFrame& frame, SlotList& slots) const;
  /// Learns where the frame keeps its caller's registers.
  void follow(const StackFrame& frame);

 private:
  void readMapped(const StackFrame& frame, const code::StackMap& map, SlotList& slots) const;
  void readUnmapped(const StackFrame& frame, SlotList& slots) const;
  void readRegisters(uint32_t references, SlotList& slots) const;
  void readStackObject(Address address, SlotList& slots) const;
  void readOsrBuffer(const J9OSRBufferPointer& buffer, SlotList& slots) const;
  const code::Linkage& linkage() const { return code::linkageOf(jvm_.memory().target()); }

  const Jvm& jvm_;
  const code::CodeIndex& code_;
  const Stack& stack_;
  std::vector<Address> registers_;  ///< By number; 0 if unknown.
};

}  // namespace jddr::openj9::stacks
