#pragma once

#include "analysis/answers/inquiry.h"
#include "support/fake_jvm.h"

namespace jddr::test {

/// An array that holds `targets`.
inline Address newHolder(FakeJvm& vm, const std::vector<Address>& targets) {
  const Address array = vm.newArray("java.lang.Object[]", static_cast<uint32_t>(targets.size()));
  for (size_t i = 0; i < targets.size(); ++i) vm.setElement(array, i, targets[i]);
  return array;
}

/// Defines a class that is a root, with one static field that holds `target`.
inline void holdInStatic(FakeJvm& vm, const std::string& className, const std::string& field,
                         Address target) {
  vm.addRoot(vm.defineClass(className, {{.name = field, .isStatic = true}}).mirror,
             RootKind::systemClass);
  vm.setStatic(className, field, target);
}

/// The object graph of a FakeJvm as it is now, asked by address.
struct FakeGraph {
  explicit FakeGraph(const FakeJvm& vm, unsigned jobs = 1) : session(vm.open()) {
    work.jobs = jobs;
  }

  const ObjectGraph& graph() { return objectGraphOf(*session, work); }
  const Marking& marking() { return markingOf(*session, work); }
  const DominatorTree& tree() { return dominatorTreeOf(*session, work); }

  bool isLive(Address object) { return marking().isLive(graph().require(object)); }
  Node nodeOf(Address object) { return marking().nodeOf(graph().require(object)); }
  uint64_t retainedBy(Address object) { return tree().retainedBytes(nodeOf(object)); }
  /// 0 at the top level.
  Address dominatorOf(Address object) {
    const Node node = tree().dominatorOf(nodeOf(object));
    return node == kRootNode ? 0 : tree().object(node).address;
  }

  std::unique_ptr<Session> session;
  Work work;
};

}  // namespace jddr::test
