#pragma once

#include "hotspot/stacks/runtime.h"

namespace jddr::hotspot::execution {

/// The roots that have been found so far.
class RootList {
 public:
  RootList(const Runtime& runtime, Diagnostics& diagnostics)
      : runtime_(runtime), diagnostics_(diagnostics) {}

  /// Leaves out null. A reference to no object is damage, and is recorded.
  void add(Root root);
  void addSlot(RootKind kind, Address slot, const Thread* thread = nullptr);
  /// For a table whose free slots hold links.
  void addSlotIfObject(RootKind kind, Address slot, const Thread* thread = nullptr);

  std::vector<Root> take();

 private:
  const Runtime& runtime_;
  Diagnostics& diagnostics_;
  std::vector<Root> roots_;
  std::vector<Root> dangling_;
};

}  // namespace jddr::hotspot::execution
