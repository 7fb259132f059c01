#include "openj9/classes/ram_class.h"
#include "openj9/code/constant_pool.h"
#include "openj9/containers/containers.h"
#include "openj9/roots/root_list.h"
#include "structures/openj9/roots.h"

namespace jddr::openj9::roots {
namespace {

bool isPermanent(const Jvm& jvm, const J9ClassLoaderPointer& loader) {
  const openj9::J9JavaVMPointer vm = javaVm(jvm);
  return loader == vm.systemClassLoader() || loader == vm.extensionClassLoader() ||
         loader == vm.applicationClassLoader();
}

bool isUnloadingOff(const Jvm& jvm) {
  return MM_GCExtensionsPointer::cast(javaVm(jvm).gcExtensions()).dynamicClassUnloading() ==
         RootConstants::DYNAMIC_CLASS_UNLOADING_NEVER(jvm.context());
}

bool isDying(const openj9::J9ClassPointer& ramClass) {
  return ramClass.classDepthAndFlags().anyBitsIn(AccessFlags::J9AccClassDying(ramClass.context()));
}

/// Adds the edges from one object.
class EdgesFrom {
 public:
  EdgesFrom(const Jvm& jvm, const VoidPointer& object, std::vector<HiddenEdge>& edges)
      : objects_(jvm.objects()), from_(objects_.decodeHandle(object.address())), edges_(edges) {}

  void add(const VoidPointer& object, std::string_view label) {
    if (from_ != 0 && !object.isNull())
      edges_.push_back({from_, objects_.decodeHandle(object.address()), label});
  }

  void addTable(const std::optional<PointerPointer>& table, const std::optional<Scalar>& count,
                std::string_view label) {
    if (!table || !count || table->isNull()) return;
    for (unsigned index = 0; index < count->as<uint16_t>(); ++index) add(table->at(index), label);
  }

 private:
  const ObjectModel& objects_;
  Address from_;
  std::vector<HiddenEdge>& edges_;
};

void addConstantEdges(const J9ClassPointer& ramClass, EdgesFrom& edges) {
  const uint16_t count = ramClass.romClass().ramConstantPoolCount().as<uint16_t>();
  if (count == 0) return;
  const code::ConstantPool constants(ramClass.romClass());
  const auto items = J9RAMConstantPoolItemPointer::cast(ramClass.ramConstantPool());
  for (uint32_t index = 1; index < count; ++index) {
    using enum code::ConstantKind;
    const code::ConstantKind kind = constants.kindAt(index);
    if (kind != string && kind != methodType && kind != methodHandle && kind != dynamic) continue;
    const PointerPointer words = PointerPointer::cast(items.add(index));
    edges.add(words.at(0), "<constant pool>");
    if (kind == dynamic) edges.add(words.at(1), "<constant pool>");  // What resolving it threw.
  }
}

void addCallSiteEdges(const J9ClassPointer& ramClass, EdgesFrom& edges) {
  const auto romClass = J9ROMClassPointer::cast(ramClass.romClass());
  edges.addTable(ramClass.callSites(), romClass.callSiteCount(), "<call site>");
  edges.addTable(ramClass.invokeCache(), romClass.invokeCacheCount(), "<call site>");
  edges.addTable(ramClass.methodTypes(), romClass.methodTypeCount(), "<call site>");
  edges.addTable(ramClass.varHandleMethodTypes(), romClass.varHandleMethodTypeCount(),
                 "<call site>");
  const std::optional<J9ConstRefArrayPointer> ring = ramClass.constRefArrays();
  if (!ring) return;
  forEachInRing(*ring, &J9ConstRefArrayPointer::nextInClass, [&](const auto& array) {
    edges.addTable(array.references(), array.count(), "<compiled code>");
  });
}

void addLoaderEdges(const Jvm& jvm, const J9ClassLoaderPointer& loader, EdgesFrom& edges) {
  if (const std::optional<J9HashTablePointer> modules = loader.moduleHashTable()) {
    forEachInHashTable(*modules, [&](VoidPointer entry) {
      const J9ModulePointer module = PointerTo<J9ModulePointer>::cast(entry).at(0);
      edges.add(module.moduleObject(), "<module>");
      edges.add(module.version(), "<module version>");
    });
  }
  forEachInHashTable(loader.classHashTable(), [&](VoidPointer entry) {
    // The table has tagged entries for packages too, which are no class's address.
    const Class* klass = jvm.classes().byAddress(PointerPointer::cast(entry).at(0).address());
    if (klass != nullptr && klass->loader != loader.address())
      edges.add({jvm.context(), klass->mirror}, "<initiated class>");
  });
}

}  // namespace

bool canUnload(const Jvm& jvm, const openj9::J9ClassPointer& ramClass) {
  if (isUnloadingOff(jvm)) return false;
  // An anonymous class names its host's loader, but lives and dies by itself.
  const uint64_t anonymous = AccessFlags::J9AccClassAnonClass(jvm.context()).value_or(0);
  return !isPermanent(jvm, ramClass.classLoader()) ||
         ramClass.romClass().extraModifiers().anyBitsIn(anonymous);
}

void addClassRoots(const Jvm& jvm, RootList& roots, Diagnostics& diagnostics) {
  forEachRamClass(javaVm(jvm), diagnostics, [&](openj9::J9ClassPointer each) {
    if (!isDying(each) && !canUnload(jvm, each))
      roots.addSlot(RootKind::systemClass, each.classObjectEA());
  });
  for (const Loader& each : jvm.classes().loaders()) {
    diagnostics.attempt("a class loader", [&] {
      const J9ClassLoaderPointer loader(jvm.context(), each.address);
      if (!each.unloading && (isPermanent(jvm, loader) || isUnloadingOff(jvm)))
        roots.addSlot(RootKind::classLoader, loader.classLoaderObjectEA());
    });
  }
}

void addClassEdges(const Jvm& jvm, std::vector<HiddenEdge>& edges, Diagnostics& diagnostics) {
  forEachRamClass(javaVm(jvm), diagnostics, [&](openj9::J9ClassPointer each) {
    if (isDying(each) || isArrayClass(each) || isPrimitiveClass(each)) return;
    EdgesFrom mirror(jvm, each.classObject(), edges);
    addConstantEdges(J9ClassPointer::cast(each), mirror);
    addCallSiteEdges(J9ClassPointer::cast(each), mirror);
  });
  for (const Loader& each : jvm.classes().loaders()) {
    if (each.unloading) continue;
    diagnostics.attempt("what a class loader keeps alive", [&] {
      const J9ClassLoaderPointer loader(jvm.context(), each.address);
      EdgesFrom object(jvm, loader.classLoaderObject(), edges);
      addLoaderEdges(jvm, loader, object);
    });
  }
}

}  // namespace jddr::openj9::roots
