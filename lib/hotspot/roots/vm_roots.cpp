#include <unordered_set>

#include "hotspot/classes/metadata.h"
#include "hotspot/roots/handle_tables.h"
#include "hotspot/roots/root_list.h"
#include "hotspot/stacks/vm_data.h"
#include "structures/hotspot/java_threads.h"
#include "structures/hotspot/methods.h"

namespace jddr::hotspot::execution {
namespace {

Address bootLoaderOf(const Runtime& runtime) {
  const Class* object = runtime.classes.find("java.lang.Object");
  if (object == nullptr) throw CorruptData(0, "the class java.lang.Object is missing");
  return object->loader;
}

/// The array of the strings and call sites that the class's constant pool has resolved, or 0.
Address resolvedReferencesOf(const Runtime& runtime, const Class& klass) {
  if (klass.isArray() || klass.state == ClassState::unloading) return 0;
  const Address handle = resolvedReferencesSlot({runtime.context, klass.address});
  return handle == 0 ? 0 : runtime.objectIn(handle);
}

/// The objects that the graph reaches through a class, which need no edge from its loader.
std::unordered_set<Address> objectsOfClasses(const Runtime& runtime) {
  std::unordered_set<Address> objects;
  Diagnostics reportedWithTheEdges;
  for (const Class& klass : runtime.classes.all()) {
    objects.insert(klass.mirror);
    reportedWithTheEdges.attempt("", [&] { objects.insert(resolvedReferencesOf(runtime, klass)); });
  }
  return objects;
}

void addClassRoots(const Runtime& runtime, RootList& roots) {
  const Address boot = bootLoaderOf(runtime);
  for (const Class& klass : runtime.classes.all())
    if (klass.loader == boot) roots.add({RootKind::systemClass, klass.mirror});
  std::unordered_set<Address> seen;
  for (const Loader& loader : runtime.classes.loaders()) {
    const auto object = runtime.probe(loader.object);
    if (!object || !seen.insert(loader.object).second) continue;
    if (isPermanentLoader(*object->klass)) roots.add({RootKind::classLoader, loader.object});
  }
  seen = objectsOfClasses(runtime);
  for (const Address slot : loaderHandleSlots(runtime, boot))
    if (!seen.contains(runtime.objectIn(slot))) roots.addSlot(RootKind::vm, slot);
}

void addJniGlobals(const Runtime& runtime, RootList& roots) {
  const Address table = JNIHandlesPointer::_global_handles(runtime.context).address();
  if (OopStoragePointer::exists(runtime.context)) {
    for (const Address slot : storageSlots(runtime, table))
      roots.addSlot(RootKind::jniGlobal, slot);
    return;
  }
  const auto deleted = JNIHandlesPointer::_deleted_handle(runtime.context);
  if (table == 0) throw CorruptData(table, "the VM's pointer to them is lost");
  if (deleted) {
    const auto marker = runtime.probe(runtime.objectOf(deleted->bits(), 0));
    if (!marker || marker->klass->super != nullptr)
      throw CorruptData(table, "the object that marks the deleted ones is lost");
  }
  for (const Address slot : handleBlockSlots(runtime, table))
    if (deleted != runtime.word(slot)) roots.addSlotIfObject(RootKind::jniGlobal, slot);
}

/// Whether the VM keeps objects of this kind in its variables. A heap boundary is no root, though
/// an object may start there.
bool isKeptInVariables(const Object& object) {
  const Class& klass = *object.klass;
  if (klass.isArray()) {
    return object.length == 0 || klass.name == "java.lang.Class[]" ||
           klass.name == "java.lang.OutOfMemoryError[]";
  }
  return klass.name == "java.lang.Class" || klass.name == "java.lang.String" ||
         klass.extends("java.lang.Throwable") || klass.extends("java.lang.ThreadGroup") ||
         klass.extends("java.lang.ref.Reference") || klass.name.starts_with("sun.management.");
}

void addVmTables(const Runtime& runtime, const std::vector<Thread>& threads, RootList& roots) {
  // Until JDK 16 the VM held objects in plain variables, which are mostly not exported. A word
  // counts if it is the address of such an object; a chance match only keeps one too many alive.
  if (!OopHandlePointer::_objOffset(runtime.context)) {
    for (const AddressRange range : vmVariables(runtime.context)) {
      forEachWord(runtime.memory, range, [&](Address slot, uint64_t word) {
        if (const auto object = runtime.probe(word); object && isKeptInVariables(*object))
          roots.add({.object = object->address, .slot = slot, .conservative = true});
      });
    }
    return;
  }
  std::unordered_set<Address> threadObjects;
  for (const Thread& thread : threads) threadObjects.insert(thread.object);
  for (const Address storage : strongVmStorages(runtime)) {
    for (const Address slot : storageSlots(runtime, storage))
      if (!threadObjects.contains(runtime.objectIn(slot))) roots.addSlot(RootKind::vm, slot);
  }
}

void addFinalizerQueue(const Runtime& runtime, RootList& roots) {
  constexpr JavaField kQueue{"java.lang.ref.Finalizer", "queue"};
  constexpr JavaField kHead{"java.lang.ref.ReferenceQueue", "head"};
  // Finalizer has a `next` of its own, for another list.
  constexpr JavaField kNext{"java.lang.ref.Reference", "next"}, kHeld{kNext.owner, "referent"};
  const auto queue = runtime.reader.getStatic(kQueue);
  if (!queue || queue->address() == 0) return;
  std::unordered_set<Address> seen;  // The last one links to itself.
  for (auto reference = runtime.reader.follow(runtime.reader.at(queue->address()), kHead);
       reference && seen.insert(reference->address).second;
       reference = runtime.probe(runtime.reader.get(*reference, kNext).address()))
    roots.add({RootKind::finalizer, runtime.reader.get(*reference, kHeld).address()});
}

}  // namespace

void addVmRoots(const Runtime& runtime, const std::vector<Thread>& threads, RootList& roots,
                Diagnostics& diagnostics) {
  diagnostics.attempt("the JNI global references", [&] { addJniGlobals(runtime, roots); });
  diagnostics.attempt("the boot class loader", [&] { addClassRoots(runtime, roots); });
  diagnostics.attempt("the finalizer queue", [&] { addFinalizerQueue(runtime, roots); });
  diagnostics.attempt("the VM's own references", [&] { addVmTables(runtime, threads, roots); });
}

void addMetadataEdges(const Runtime& runtime, std::vector<HiddenEdge>& edges,
                      Diagnostics& diagnostics) {
  for (const Class& klass : runtime.classes.all()) {
    if (klass.mirror == 0) continue;
    diagnostics.attempt("the constant pool of " + klass.name, [&] {
      if (const Address references = resolvedReferencesOf(runtime, klass))
        edges.push_back({klass.mirror, references, "<constant pool>"});
    });
  }
  const std::unordered_set<Address> reached = objectsOfClasses(runtime);
  const auto addHandles = [&](Address holder, Address loaderData) {
    for (const Address slot : loaderHandleSlots(runtime, loaderData)) {
      const Address object = runtime.objectIn(slot);
      if (object != 0 && object != holder && !reached.contains(object))
        edges.push_back({holder, object, "<loader data>"});
    }
  };
  for (const Loader& loader : runtime.classes.loaders()) {
    if (loader.unloading || loader.object == 0) continue;
    diagnostics.attempt("a class loader", [&] { addHandles(loader.object, loader.address); });
  }
  // A hidden class may have loader data of its own.
  for (const Class& klass : runtime.classes.all()) {
    if (klass.mirror == 0 || klass.state != ClassState::loaded || klass.isArray()) continue;
    diagnostics.attempt("the loader data of " + klass.name, [&] {
      const Address data =
          KlassPointer(runtime.context, klass.address)._class_loader_data().address();
      if (data != klass.loader) addHandles(klass.mirror, data);
    });
  }
}

}  // namespace jddr::hotspot::execution
