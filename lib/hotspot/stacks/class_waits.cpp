#include "hotspot/stacks/hotspot_threads.h"
#include "memory/probing.h"
#include "structures/hotspot/activity.h"
#include "structures/hotspot/java_threads.h"

namespace jddr::hotspot::execution {
namespace {

std::vector<const Class*> classesBeingInitialized(const Runtime& runtime) {
  std::vector<const Class*> classes;
  for (const Class& klass : runtime.classes.all())
    if (!klass.isArray() && klass.state == ClassState::loaded &&
        activity::InstanceKlassPointer(runtime.context, klass.address)._init_state() ==
            activity::InstanceKlassPointer::being_initialized(runtime.context))
      classes.push_back(&klass);
  return classes;
}

/// The lock is an int[0] in a field of the Class object, which differs between releases.
bool isInitializationLock(const Runtime& runtime, const Class& klass, Address lock) {
  const Object mirror = runtime.objects.objectAt(klass.mirror);
  const unsigned step = runtime.objects.layout().references.bytes;
  for (uint64_t offset = 0; offset + step <= mirror.klass->instanceBytes; offset += step) {
    uint64_t value = runtime.memory.readUnsigned(mirror.address + offset, step);
    Diagnostics().attempt({}, [&] { runtime.objects.decodeSlots({&value, 1}); });
    if (value == lock) return true;
  }
  return false;
}

// JDK 20 to 22 wait on a monitor of the VM's, and note the class in _class_to_be_initialized, which
// vmStructs lacks. No other field of a blocked thread holds a class that another is initializing.
bool notesClass(const Runtime& runtime, const JavaThreadPointer& thread, const Class& klass) {
  bool found = false;
  forEachWord(runtime.memory, {thread.address(), thread.add(1).address()},
              [&](Address, uint64_t word) { found = found || word == klass.address; });
  return found;
}

}  // namespace

void readClassWaits(const Runtime& runtime, std::vector<Thread>& threads) {
  std::optional<std::vector<const Class*>> classes;
  for (Thread& thread : threads) {
    // The VM leaves such a thread's state as it was, which an Object.wait() does not.
    const JavaThreadPointer javaThread(runtime.context, thread.address);
    if (thread.state != ThreadState::runnable || thread.waitKind == WaitKind::monitorEnter ||
        thread.name == "Reference Handler" || thread.object == 0 ||
        javaThread._thread_state() != JavaThreadState::blocked(runtime.context) ||
        javaThread._anchor()._last_Java_sp() == 0)
      continue;
    if (!classes) classes = classesBeingInitialized(runtime);
    for (const Class* klass : *classes) {
      const Address initializer =
          activity::InstanceKlassPointer(runtime.context, klass->address)._init_thread().address();
      if (initializer == thread.address ||
          !(thread.waitObject != 0 ? isInitializationLock(runtime, *klass, thread.waitObject)
                                   : notesClass(runtime, javaThread, *klass)))
        continue;
      thread.awaitedClass = klass->name;
      thread.initializer = initializer;
    }
  }
}

}  // namespace jddr::hotspot::execution
