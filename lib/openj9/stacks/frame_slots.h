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

/// The FrameSlot::role of a JNI local reference that lies in a frame.
constexpr std::string_view kJniLocalRole = "jni local";

/// One list for each of the stack's frames. Damage costs the rest of one frame's slots.
std::vector<std::vector<FrameSlot>> readSlots(const Jvm& jvm, const code::CodeIndex& code,
                                              const Stack& stack, Diagnostics& diagnostics);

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
