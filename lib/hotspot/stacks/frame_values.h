#pragma once

#include "hotspot/stacks/runtime.h"
#include "hotspot/stacks/stack.h"

namespace jddr::hotspot::execution {

/// Reads what the frames of one stack hold. Damage throws CorruptData.
class FrameValues {
 public:
  /// The address of each compressed reference that is read is appended to `narrowSlots`.
  FrameValues(const Runtime& runtime, const Stack& stack,
              std::vector<Address>* narrowSlots = nullptr)
      : runtime_(runtime), stack_(stack), narrowSlots_(narrowSlots) {}

  /// Its locals, operands and monitors. The outermost activation of a compiled frame also has the
  /// references that no activation names.
  std::vector<FrameSlot> slotsOf(size_t activation) const;
  /// The monitors that it has entered or is entering, in that order.
  std::vector<Address> lockedBy(const Activation& activation) const;
  /// `this` of a native method.
  Address receiverOf(const Activation& activation) const;
  /// What the frame of a stub may hold for the call that it is resolving.
  std::vector<FrameSlot> argumentsIn(const StackFrame& stub) const;

 private:
  using Slots = std::vector<FrameSlot>;

  void addInterpreted(size_t frameIndex, Slots& slots) const;
  void addScope(const Activation& activation, Slots& slots) const;
  void addUnnamed(size_t activation, Slots& slots) const;
  void addGuesses(AddressRange range, Slots& slots) const;
  void addRunning(const StackFrame& frame, Slots& slots) const;

  std::vector<FrameSlot> monitorSlots(const Activation& activation) const;
  FrameSlot referenceAt(const StackFrame& frame, Address address, bool narrow = false) const;
  std::optional<FrameSlot> read(size_t frameIndex, const ScopeValue& value) const;
  std::optional<Address> addressOf(size_t frameIndex, Place place, unsigned bytes) const;

  const Runtime& runtime_;
  const Stack& stack_;
  std::vector<Address>* narrowSlots_;
};

}  // namespace jddr::hotspot::execution
