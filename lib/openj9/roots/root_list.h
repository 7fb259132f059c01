#pragma once

#include "jvm/jvm.h"
#include "structures/openj9/core.h"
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

/// What each J9VMThread, its stack and its mounted virtual thread's stack refer to.
void addThreadRoots(const Jvm& jvm, RootList& roots, Diagnostics& diagnostics);

/// From each unmounted continuation to what its stack refers to.
void addContinuationEdges(const Jvm& jvm, std::vector<HiddenEdge>& edges, Work& work);

/// Whether the collector would unload the class once nothing refers to it or its loader.
bool canUnload(const Jvm& jvm, const openj9::J9ClassPointer& ramClass);

/// The loaders and the classes that never unload.
void addClassRoots(const Jvm& jvm, RootList& roots, Diagnostics& diagnostics);

/// From each class to its constants and call sites, and from each loader to its modules and to the
/// classes that it has found through other loaders.
void addClassEdges(const Jvm& jvm, std::vector<HiddenEdge>& edges, Diagnostics& diagnostics);

}  // namespace jddr::openj9::roots
