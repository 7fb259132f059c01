#pragma once

#include "jvm/jvm.h"
#include "types/pointers.h"

namespace jddr::openj9::roots {

/// Gathers roots, and leaves out the null ones.
class RootList {
 public:
  explicit RootList(const Jvm& jvm) : objects_(jvm.objects()) {}

  void add(Root root) {
    if (root.object != 0) roots_.push_back(root);
  }
  /// The full-width reference at `slot`.
  void addSlot(RootKind kind, const RawPointer& slot, const Thread* thread = nullptr) {
    const Address object = objects_.decodeHandle(slot.memory().readWord(slot.address()));
    add({kind, object, slot.address(), thread, std::nullopt});
  }
  std::vector<Root> take() { return std::move(roots_); }

 private:
  const ObjectModel& objects_;
  std::vector<Root> roots_;
};

}  // namespace jddr::openj9::roots
