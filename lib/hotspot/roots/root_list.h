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

  /// A slot of a thread is one outside its frames.
  Address objectIn(Address slot, const Thread* thread);

  std::vector<Root> take();

 private:
  const Runtime& runtime_;
  Diagnostics& diagnostics_;
  std::vector<Root> roots_;
  std::vector<Root> dangling_;
  const Thread* coloredThread_ = nullptr;
  uint16_t color_ = 0;
};

/// What the JavaThread holds, its frames and its JNI local references.
void addThreadRoots(const Runtime& runtime, const Thread& thread, RootList& roots,
                    Diagnostics& diagnostics);

struct Stack;

/// What frames keep alive: their slots, their classes and their code's constants. Null slots are
/// listed too. The addresses of the compressed ones are appended to `narrowSlots`.
std::vector<Root> referencesOfStack(const Runtime& runtime, const Stack& stack,
                                    Diagnostics& diagnostics,
                                    std::vector<Address>* narrowSlots = nullptr);

/// An edge from a jdk.internal.vm.StackChunk to each object that its frames keep alive.
void addFrozenReferences(const Runtime& runtime, const Object& chunk,
                         std::vector<HiddenEdge>& edges, Diagnostics& diagnostics);

/// The roots that belong to no thread. Damage to one table costs only that table.
void addVmRoots(const Runtime& runtime, const std::vector<Thread>& threads, RootList& roots,
                Diagnostics& diagnostics);

/// What classes and loaders keep alive through the VM's own structures.
void addMetadataEdges(const Runtime& runtime, std::vector<HiddenEdge>& edges,
                      Diagnostics& diagnostics);

}  // namespace jddr::hotspot::execution
