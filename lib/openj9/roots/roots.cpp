#include "structures/openj9/roots.h"

#include "openj9/containers/containers.h"
#include "openj9/gc/tables.h"
#include "openj9/parts.h"
#include "openj9/roots/root_list.h"
#include "openj9/vm.h"

namespace jddr::openj9 {
namespace roots {
namespace {

/// Monitor tables, JVMTI tags, weak JNI references and objects that merely have a finalizer keep
/// nothing alive, and so are not here.
class J9Roots : public Roots {
 public:
  explicit J9Roots(const Jvm& jvm) : jvm_(jvm), vm_(J9JavaVMPointer::cast(javaVm(jvm))) {}

  std::vector<Root> strongRoots(Work& work) const override {
    RootList roots(jvm_);
    Diagnostics& diagnostics = work.diagnostics;
    addClassRoots(jvm_, roots, diagnostics);
    addThreadRoots(jvm_, roots, diagnostics);
    diagnostics.attempt("the JNI global references", [&] {
      forEachInPool(vm_.jniGlobalReferences(),
                    [&](VoidPointer slot) { roots.addSlot(RootKind::jniGlobal, slot); });
    });
    diagnostics.attempt("the finalizer's queues", [&] { addFinalizerQueues(roots); });
    diagnostics.attempt("the VM's own references", [&] { addVmTables(roots); });
    return roots.take();
  }

  std::vector<HiddenEdge> hiddenEdges(Work& work) const override {
    std::vector<HiddenEdge> edges;
    addClassEdges(jvm_, edges, work.diagnostics);
    addContinuationEdges(jvm_, edges, work);
    return edges;
  }

 private:
  MM_GCExtensionsPointer extensions() const {
    return MM_GCExtensionsPointer::cast(vm_.gcExtensions());
  }

  void addFinalizerQueues(RootList& roots) const {
    const GC_FinalizeListManagerPointer queues = extensions().finalizeListManager();
    if (queues.isNull()) return;
    const auto finalizeLink = [&](const Object& object) {
      return J9ClassPointer(jvm_.context(), object.klass->address).finalizeLinkOffset();
    };
    addQueue(queues._systemFinalizableObjects(), finalizeLink, roots);
    addQueue(queues._defaultFinalizableObjects(), finalizeLink, roots);
    addQueue(
        queues._referenceObjects(),
        [&](const Object&) { return extensions().accessBarrier()._referenceLinkOffset(); }, roots);
  }

  /// Each object links to the next through a slot that the collector does not trace.
  void addQueue(const VoidPointer& head, const std::function<UDATA(const Object&)>& linkOffset,
                RootList& roots) const {
    CycleGuard guard;
    for (VoidPointer next = head; !next.isNull();) {
      guard.enter(next.address());
      const Object object = jvm_.objects().objectAt(next.address());
      roots.add({RootKind::finalizer, object.address, 0, nullptr, std::nullopt});
      next = ObjectReferencePointer(jvm_.context(), object.address)
                 .addOffset(linkOffset(object))
                 .at(0);
    }
  }

  void addVmTables(RootList& roots) const {
    const std::optional<J9ModulePointer> unnamed = vm_.unnamedModuleForSystemLoader();
    if (unnamed && !unnamed->isNull()) roots.addSlot(RootKind::vm, unnamed->moduleObjectEA());
    if (extensions().collectStringConstants()) return;
    gc::forEachInternedString(jvm_, [&](const gc::TableEntry& each) {
      roots.add({RootKind::vm, each.object, each.entry, nullptr, std::nullopt});
    });
  }

  const Jvm& jvm_;
  J9JavaVMPointer vm_;
};

}  // namespace
}  // namespace roots

std::unique_ptr<Roots> readRoots(const Jvm& jvm, Diagnostics& /*damage*/) {
  return std::make_unique<roots::J9Roots>(jvm);
}

}  // namespace jddr::openj9
